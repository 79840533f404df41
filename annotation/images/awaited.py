"""Images that came with annotations and no photo. Each has a name and a size, and waits for its file."""

from collections.abc import Sequence

from django.db import transaction

from annotation.errors import InputError
from annotation.models import Dataset, Image, lock_dataset

BATCH = 500


def name_key(name: str) -> str:
    return name.rpartition("/")[2].casefold()


def folders_agree(one: str, other: str) -> bool:
    """Whether two clean names can be one file, seen from different folders."""
    short, long = sorted((f"/{one.casefold()}", f"/{other.casefold()}"), key=len)
    return long.endswith(short)


def add_awaited(dataset: Dataset, images: Sequence[Image]) -> dict[str, Image]:
    """Save these, but for any whose name has been taken meanwhile. Returns the image of each name."""
    saved: dict[str, Image] = {}
    for start in range(0, len(images), BATCH):
        batch = {image.name: image for image in images[start : start + BATCH]}
        with transaction.atomic():
            lock_dataset(dataset.pk)
            batch |= {image.name: image for image in dataset.images.filter(name__in=batch)}
            Image.objects.bulk_create(image for image in batch.values() if image.pk is None)
        saved |= batch
    return saved


def awaiting(dataset: Dataset, photos: Sequence[Image]) -> list[Image]:
    """The images that any of these photos might belong to."""
    return list(dataset.images.exclude(awaits="").filter(awaits__in={name_key(each.name) for each in photos}))


def owner_of(photo: Image, waiting: Sequence[Image]) -> Image | None:
    """The image that waits for a photo of this name and size."""
    fitting = [
        each
        for each in waiting
        if (each.width, each.height) == (photo.width, photo.height) and folders_agree(each.name, photo.name)
    ]
    fitting = [each for each in fitting if each.name == photo.name] or fitting
    if len(fitting) > 1:
        raise InputError(f"It could be the photo of {fitting[0].name} or {fitting[1].name}.")
    return next(iter(fitting), None)
