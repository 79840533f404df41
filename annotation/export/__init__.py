"""Writing a dataset out as a folder that training code can read."""

from pathlib import Path
from typing import Any

import msgspec
from django.utils import timezone

from annotation.export.base import SPLITS
from annotation.export.folder import replacing
from annotation.export.photos import Photo, write_photo
from annotation.export.snapshot import take_snapshot
from annotation.export.writing import FORMATS, format_named, write_annotations
from annotation.models import Dataset
from annotation.progress import OnProgress, unwatched

__all__ = ["FORMATS", "SPLITS", "Photo", "export", "formats_for", "write_annotations", "write_photo"]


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
    on_progress: OnProgress = unwatched,
) -> dict[str, Any]:
    """Write the dataset as it stands at one moment, and return the manifest.

    `partial` keeps the images that the format would leave out as incomplete. `on_progress` gets the
    steps done and their total: one for each image's annotations, then one for each photo.
    """
    format_named(format)
    with replacing(out) as folder:
        with take_snapshot(dataset) as moment:
            total = moment.image_count * (2 if images else 1)
            manifest, photos = write_annotations(
                moment,
                format,
                folder,
                {"date_created": timezone.now().isoformat(timespec="seconds")},
                images=images,
                partial=partial,
                on_progress=lambda done: on_progress(done, total),
            )
        # Photos never change, so the snapshot need not be held while they are copied.
        photos = [photo for photo in photos if images and photo.original]
        if images:
            (folder / "images").mkdir()
        for done, photo in enumerate(photos, 1):
            (folder / photo.path).parent.mkdir(exist_ok=True)
            with (folder / photo.path).open("wb") as file:
                write_photo(photo, file)
            on_progress(total // 2 + done, total)
        manifest["photos"] = len(photos)
        (folder / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        on_progress(total, total)
    return manifest
