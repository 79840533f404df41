"""Writing a dataset out as a folder that training code can read."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from django.utils import timezone

from annotation.errors import InputError
from annotation.export.base import Format
from annotation.export.coco import Coco
from annotation.export.cocoa import Cocoa
from annotation.export.folder import GENERATOR, replacing
from annotation.export.lvis import Lvis
from annotation.export.panoptic import Panoptic
from annotation.export.photos import Photo, PhotoNames, write_photo
from annotation.export.saliency import Saliency
from annotation.export.snapshot import Snapshot, take_snapshot
from annotation.models import Dataset

__all__ = ["FORMATS", "export", "formats_for"]

FORMATS: dict[str, type[Format]] = {
    "lvis": Lvis,
    "coco": Coco,
    "cocoa": Cocoa,
    "panoptic": Panoptic,
    "saliency": Saliency,
}
SIMULATED = "Simulated: these annotations were made by a simulated crowd, not by people."


def formats_for(dataset: Dataset) -> list[str]:
    """The names of the formats that suit what the dataset holds now. `export` takes the others too."""
    return [name for name, format in FORMATS.items() if format.suits(dataset)]


def export(
    dataset: Dataset,
    format: str,
    out: Path,
    *,
    images: bool = True,
    partial: bool = False,
    on_progress: Callable[[int, int], object] | None = None,
) -> dict[str, Any]:
    """Write the dataset as it stands at one moment, and return the manifest.

    `partial` keeps the images that the format would leave out as incomplete. `on_progress` gets the
    steps done and their total: one for each image's annotations, then one for each photo.
    """
    if format not in FORMATS:
        raise InputError(f"There is no format called {format!r}. Choose from: {', '.join(FORMATS)}.")
    report = on_progress or (lambda done, total: None)
    with replacing(out) as folder, TemporaryFile(dir=folder) as photos:
        with take_snapshot(dataset) as moment:
            total = moment.image_count * (2 if images else 1)
            manifest = _write_annotations(
                moment,
                format,
                folder,
                photos,
                lambda done: report(done, total),
                images=images,
                partial=partial,
            )
        # Photos never change, so the snapshot need not be held while they are copied.
        photos.seek(0)
        manifest["photos"] = (
            _write_photos(photos, folder, lambda done: report(total // 2 + done, total)) if images else 0
        )
        (folder / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        report(total, total)
    return manifest


def _write_annotations(
    moment: Snapshot,
    format: str,
    folder: Path,
    photos: IO[bytes],
    report: Callable[[int], object],
    *,
    images: bool,
    partial: bool,
) -> dict[str, Any]:
    about = {
        "generator": GENERATOR,
        "format": format,
        "dataset": moment.name,
        "date_created": timezone.now().isoformat(timespec="seconds"),
        "simulated": moment.simulated,
        "smallest_object": moment.smallest_object,
    }
    description = f"{moment.name}. {SIMULATED}" if moment.simulated else moment.name
    info = {"description": description, **about}
    incomplete: Counter[str] = Counter()
    without_photo = 0
    with ExitStack() as files:
        writer = FORMATS[format](folder / "annotations", moment.categories, info, files)
        names = PhotoNames(jpeg=writer.needs_jpeg)
        for done, sheet in enumerate(moment.sheets(scenes=writer.holds_scenes), 1):
            # Named even if it is left out, so that an image keeps its name from one export to the next.
            photo = names.give(sheet.image)
            if reason := writer.why_incomplete(sheet):
                incomplete[reason] += 1
            if partial or not reason:
                writer.add(sheet, photo.file_name)
                if photo.original:
                    photos.write(msgspec.json.encode(photo) + b"\n")
                    if images and photo.lossy and not sheet.image.lossy:
                        writer.not_held["lossless photos compressed as JPEG"] += 1
                else:
                    without_photo += 1
            report(done)
        counts = writer.finish()
    return {
        **about,
        "partial": partial,
        **counts,
        "images_without_photo": without_photo,
        "images_left_out": 0 if partial else incomplete.total(),
        "incomplete_images": dict(incomplete),
    }


def _write_photos(photos: Iterable[bytes], folder: Path, report: Callable[[int], object]) -> int:
    (folder / "images").mkdir()
    done = 0
    for done, line in enumerate(photos, 1):
        write_photo(msgspec.json.decode(line, type=Photo), folder / "images")
        report(done)
    return done
