"""Originals and renditions in Django's default storage. A row names a file only once it is whole."""

from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.errors import InputError
from annotation.models import Image


def name_in(folder: str, dataset_id: int, sha256: str) -> str:
    return f"{folder}/{dataset_id}/{sha256[:2]}/{sha256}"


def store(folder: str, dataset_id: int, sha256: str, data: bytes) -> str:
    """Keep the bytes under a name that owes nothing to the user's, and return that name."""
    name = name_in(folder, dataset_id, sha256)
    # A run that was killed may have left the file, whole or in part.
    if default_storage.exists(name) and default_storage.size(name) == len(data):
        return name
    return default_storage.save(name, ContentFile(data))


def original_of(image: Image) -> str:
    if not image.file.name:
        raise InputError(f"The project has no photo for {image.name}.")
    return image.file.name


def rendition(image: Image) -> tuple[IO[bytes], str]:
    """What workers see of an image, as an open file and its content type. It is made on first use."""
    name = image.rendition_file.name
    if not name or not default_storage.exists(name):
        name = store(
            "renditions", image.dataset_id, image.sha256, rendered(original_of(image), lossy=image.lossy)
        )
        Image.objects.filter(pk=image.pk).update(rendition_file=name)
        image.rendition_file = name
    return default_storage.open(name), "image/jpeg" if image.lossy else "image/png"


def rendered(original: str, *, lossy: bool) -> bytes:
    from annotation.images.pixels import encode, upright

    with default_storage.open(original) as file:
        return encode(upright(file.read()), lossy=lossy)
