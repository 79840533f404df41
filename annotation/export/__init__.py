"""Writing a dataset out as a folder that training code can read."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from django.utils import timezone

from annotation.errors import InputError
from annotation.export.coco import Coco
from annotation.export.folder import GENERATOR, replacing
from annotation.export.instances import Format, InstancesFile
from annotation.export.lvis import Lvis
from annotation.export.photos import Photo, PhotoNames, write_photo
from annotation.export.snapshot import Snapshot, take_snapshot
from annotation.models import Dataset

__all__ = ["FORMATS", "export"]

FORMATS: dict[str, type[Format]] = {"lvis": Lvis, "coco": Coco}
SIMULATED = "Simulated: these annotations were made by a simulated crowd, not by people."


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
                moment, format, folder, photos, partial, lambda done: report(done, total)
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
    partial: bool,
    report: Callable[[int], object],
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
    rules = FORMATS[format](moment.categories)
    names = PhotoNames()
    incomplete: Counter[str] = Counter()
    without_photo = 0
    with (folder / "annotations.json").open("wb") as out, TemporaryFile(dir=folder) as spool:
        file = InstancesFile(out, spool, rules, {"description": description, **about})
        for done, sheet in enumerate(moment.sheets(), 1):
            # Named even if it is left out, so that an image has one name in every export.
            photo = names.give(sheet.image)
            if reason := rules.why_incomplete(sheet):
                incomplete[reason] += 1
            if partial or not reason:
                file.add(sheet, photo.file_name)
                if photo.original:
                    photos.write(msgspec.json.encode(photo) + b"\n")
                else:
                    without_photo += 1
            report(done)
        counts = file.finish()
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
