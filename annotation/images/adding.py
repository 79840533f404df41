"""Adding photos to a dataset. It is safe to repeat, to kill, and to do from two processes at once."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import InputError
from annotation.images.storage import store
from annotation.models import LEFT_OUT, Dataset, Image, Replica, Sheet, lock_dataset
from annotation.sources import Source, clean_name, is_clutter

BATCH = 100


@dataclass(slots=True)
class AddedImages:
    added: int = 0
    # Files whose bytes the dataset had already, under whatever name.
    already_there: int = 0
    # Each file's name, and why.
    refused: list[tuple[str, str]] = field(default_factory=list)


def add_images(
    dataset: Dataset,
    sources: Iterable[Source],
    on_progress: Callable[[int, int], object] | None = None,
    *,
    in_dataset: bool = True,
) -> AddedImages:
    """Add every photo that is whole and new. `on_progress` gets the files done and the total.

    With `in_dataset` false they get no sheet, so that they are neither annotated nor exported.
    """
    sources = [source for source in sources if not is_clutter(source.name)]
    result = AddedImages()
    for start in range(0, len(sources), BATCH):
        images, hashes = [], []
        for done, source in enumerate(sources[start : start + BATCH], start + 1):
            try:
                data = source.read()
                hashes.append(hashlib.sha256(data).hexdigest())
                if image := _stored_if_new(dataset, source, data, hashes[-1]):
                    images.append(image)
            except InputError as error:
                result.refused.append((clean_name(source.name), str(error)))
            if on_progress:
                on_progress(done, len(sources))
        with transaction.atomic():
            result.added += _insert(dataset, images)
            if in_dataset:
                give_sheets(dataset, hashes)
    result.already_there = len(sources) - result.added - len(result.refused)
    return result


def _with_files(dataset: Dataset) -> QuerySet[Image]:
    # Repeating the index's condition lets the database use it.
    return Image.objects.filter(dataset=dataset).exclude(sha256="")


def _stored_if_new(dataset: Dataset, source: Source, data: bytes, sha256: str) -> Image | None:
    from annotation.images.pixels import examine

    if _with_files(dataset).filter(sha256=sha256).exists():
        return None
    for label, text, limit in (("licence", source.licence, 200), ("credit", source.credit, 500)):
        if len(text) > limit:
            raise InputError(f"Its {label} is longer than the limit of {limit} characters.")
    photo = examine(data)
    return Image(
        dataset=dataset,
        name=clean_name(source.name),
        file=store("originals", dataset.pk, sha256, data),
        sha256=sha256,
        licence=source.licence,
        credit=source.credit,
        **asdict(photo),
    )


def _insert(dataset: Dataset, images: list[Image]) -> int:
    """Give rows to the images that nobody has added meanwhile, and count them."""
    lock_dataset(dataset.pk)
    twins = _with_files(dataset).filter(sha256__in=[image.sha256 for image in images])
    hashes = set(twins.values_list("sha256", flat=True))
    wanted_names = [name for image in images for name in (image.name, _second_name(image))]
    names = set(Image.objects.filter(dataset=dataset, name__in=wanted_names).values_list("name", flat=True))
    new = []
    for image in images:
        if image.sha256 in hashes:
            continue
        while image.name in names:
            image.name = _second_name(image)
        hashes.add(image.sha256)
        names.add(image.name)
        new.append(image)
    Image.objects.bulk_create(new)
    return len(new)


def give_sheets(dataset: Dataset, hashes: list[str]) -> None:
    """Also to a photo that was there already, for reference only."""
    replica, _ = Replica.objects.get_or_create(dataset=dataset, exported=True, defaults={"name": "main"})
    images = (
        _with_files(dataset)
        .filter(sha256__in=hashes)
        .exclude(Exists(replica.sheets.filter(image=OuterRef("pk"))))
        .exclude(sheets__replica__name=LEFT_OUT)
        .order_by("id")
    )
    Sheet.objects.bulk_create(
        Sheet(replica=replica, image_id=id, shuffle=int(sha256[:13], 16) / 16**13)
        for id, sha256 in images.values_list("id", "sha256")
    )


def _second_name(image: Image) -> str:
    path = PurePosixPath(image.name)
    return str(path.with_stem(f"{path.stem}-{image.sha256[:8]}"))
