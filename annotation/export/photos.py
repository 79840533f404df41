"""An export's photos: flat folders of files whose pixels every reader sees the same way."""

import re
import shutil
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.core.files.storage import default_storage

from annotation.errors import InputError
from annotation.export.rows import ImageRow
from annotation.images.storage import rendered

MAX_STEM_BYTES = 200
JPEG_SUFFIXES = (".jpg", ".jpeg")


class Photo(NamedTuple):
    image_id: int
    # From the export's folder.
    path: str
    # Its name in storage. Empty where the dataset has annotations but not the photo.
    original: str
    lossy: bool
    publishable: bool

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


class PhotoNames:
    """Gives each image the name it was added under, changed only as far as it must be.

    Folders are dropped, because LVIS readers keep only the last folder of a path. Stems differ in more
    than letter case, because other formats pair files by stem and many disks ignore case.
    """

    def __init__(self, *, jpeg: bool) -> None:
        self._jpeg = jpeg
        self._taken: set[str] = set()

    def give(self, image: ImageRow, folder: str) -> Photo:
        path = PurePosixPath(re.sub(r'[<>:"\\|?*]', "_", image.name))
        stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        if self._jpeg:
            # mmdetection finds the PNG by replacing every ".jpg" in the name.
            stem = stem.replace(".jpg", "_jpg")
        while stem.casefold() in self._taken:
            stem += f"-{len(self._taken) + 1}"
        self._taken.add(stem.casefold())
        if self._jpeg:
            return Photo(
                image.id, f"{folder}/{stem}.jpg", image.file, True, image.publishable and image.lossy
            )
        name = stem + _suffix(path.suffix, image)
        return Photo(image.id, f"{folder}/{name}", image.file, image.lossy, image.publishable)


def _suffix(suffix: str, image: ImageRow) -> str:
    fitting = JPEG_SUFFIXES if image.lossy else (".png",)
    # A few of COCO's own ".jpg" files are PNGs, and other annotation files know them by that name.
    kept = (*JPEG_SUFFIXES, ".png") if image.publishable else fitting
    return suffix if suffix.lower() in kept else fitting[0]


def write_photo(photo: Photo, out: IO[bytes]) -> None:
    if not default_storage.exists(photo.original):
        raise InputError(
            f"The photo {photo.file_name} is missing from storage. Restore it, or export without images."
        )
    if photo.publishable:
        with default_storage.open(photo.original) as original:
            shutil.copyfileobj(original, out)
    else:
        out.write(rendered(photo.original, lossy=photo.lossy))
