"""One pass over a snapshot, which writes the annotations of one format, whole or in splits."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from annotation.errors import InputError
from annotation.export.base import SPLITS, Fields, Format
from annotation.export.coco import Coco
from annotation.export.cocoa import Cocoa
from annotation.export.folder import GENERATOR
from annotation.export.lvis import Lvis
from annotation.export.panoptic import Panoptic
from annotation.export.photos import Photo, PhotoNames
from annotation.export.rows import CategoryRow, SheetRow
from annotation.export.saliency import Saliency
from annotation.export.snapshot import Snapshot
from annotation.export.yolo import Yolo
from annotation.progress import unwatched

FORMATS: dict[str, type[Format]] = {
    "lvis": Lvis,
    "coco": Coco,
    "yolo": Yolo,
    "cocoa": Cocoa,
    "panoptic": Panoptic,
    "saliency": Saliency,
}
SIMULATED = "Simulated: these annotations were made by a simulated crowd, not by people."
# The name of the only set of images in an export that has no splits.
WHOLE = ""


class Written(NamedTuple):
    manifest: Fields
    # One for each image that was written, whether or not the dataset has its photo.
    photos: list[Photo]


def format_named(name: str) -> type[Format]:
    if name not in FORMATS:
        raise InputError(f"There is no format called {name!r}. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name]


def write_annotations(
    moment: Snapshot,
    format: str,
    folder: Path,
    info: Fields,
    *,
    split_of: Callable[[SheetRow], str] | None = None,
    images: bool = True,
    partial: bool = False,
    on_progress: Callable[[int], object] = unwatched,
) -> Written:
    """Write everything but the photos and the manifest. The same arguments give the same bytes.

    `info` joins what the files say about themselves. `images` is whether the photos will go with them.
    """
    kind = format_named(format)
    about = {
        "generator": GENERATOR,
        "format": format,
        "dataset": moment.name,
        "simulated": moment.simulated,
        "smallest_object": moment.smallest_object,
        **info,
    }
    header = {"description": f"{moment.name}. {SIMULATED}" if moment.simulated else moment.name, **about}
    names = PhotoNames(jpeg=kind.needs_jpeg)
    photos: list[Photo] = []
    incomplete: Counter[str] = Counter()
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        writers = (
            {name: kind(folder / name, moment.categories, header | {"split": name}, files) for name in SPLITS}
            if split_of
            else {WHOLE: kind(folder / "annotations", moment.categories, header, files)}
        )
        for done, sheet in enumerate(moment.sheets(scenes=kind.holds_scenes), 1):
            writer = writers[split_of(sheet) if split_of else WHOLE]
            # Named even if it is left out, so that an image keeps its name from one export to the next.
            photo = names.give(sheet.image, writer.photo_folder)
            if reason := writer.why_incomplete(sheet):
                incomplete[reason] += 1
            if partial or not reason:
                photos.append(photo)
                # Ids run on across the splits, so that predictions for one never pass for another's.
                # A release skips those of images left out, so that all its formats agree.
                writer.add(sheet, photo.file_name, done if split_of else len(photos))
                if images and photo.original and photo.lossy and not sheet.image.lossy:
                    writer.not_held["lossless photos compressed as JPEG"] += 1
            on_progress(done)
        counts = {name: writer.finish(writers) for name, writer in writers.items()}
    manifest = {
        **about,
        "partial": partial,
        **_totals(list(counts.values())),
        **({"splits": counts} if split_of else {}),
        **_vocabulary(moment.categories),
        "licences": list(dict.fromkeys(name for writer in writers.values() for name in writer.licences)),
        "images_without_photo": sum(not photo.original for photo in photos),
        "images_left_out": 0 if partial else incomplete.total(),
        "incomplete_images": dict(incomplete),
    }
    return Written(manifest, photos)


def _totals(counts: list[Fields]) -> Fields:
    not_held = sum((Counter(each["not_held"]) for each in counts), Counter[str]())
    totals = {key: sum(each[key] for each in counts) for key in counts[0] if key != "not_held"}
    return totals | {"not_held": dict(sorted(not_held.items()))}


def _vocabulary(categories: list[CategoryRow]) -> Fields:
    numbers = {category.id: category.number for category in categories}
    return {
        "categories": len(categories),
        "merged_categories": [
            {"id": each.number, "into": numbers[each.merged_into]} for each in categories if each.merged_into
        ],
        "retired_categories": [each.number for each in categories if each.retired],
        "imported_categories": [
            {"imported_id": each.imported_id, "id": each.number}
            for each in categories
            if each.imported_id is not None
        ],
    }
