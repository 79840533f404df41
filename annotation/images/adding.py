"""Adding photos to a dataset. It is safe to repeat, to kill, and to do from two processes at once."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import InputError
from annotation.images.awaited import awaiting, owner_of
from annotation.images.storage import store
from annotation.models import LEFT_OUT, Dataset, Image, Replica, Sheet, lock_dataset
from annotation.progress import OnProgress
from annotation.sources import Source, clean_name, is_clutter

BATCH = 100


@dataclass(slots=True)
class AddedImages:
    added: int = 0
    # Files whose bytes the dataset had already, under whatever name.
    already_there: int = 0
    # Each file's name, and why.
    refused: list[tuple[str, str]] = field(default_factory=list)


class Outcome(NamedTuple):
    """What became of one file: its image and whether the photo is new, or else why it was refused."""

    image: Image | None
    is_new: bool = False
    refusal: str = ""


def add_images(
    dataset: Dataset,
    sources: Iterable[Source],
    on_progress: OnProgress | None = None,
    *,
    in_dataset: bool = True,
) -> AddedImages:
    """Add every photo that is whole and new. `on_progress` gets the files done and the total.

    With `in_dataset` false they get no sheet, so that they are neither annotated nor exported.
    """
    sources = [source for source in sources if not is_clutter(source.name)]
    result = AddedImages()
    outcomes = take_photos(dataset, sources, on_progress, in_dataset=in_dataset)
    for source, outcome in zip(sources, outcomes, strict=True):
        result.added += outcome.is_new
        if outcome.refusal:
            result.refused.append((clean_name(source.name), outcome.refusal))
    result.already_there = len(sources) - result.added - len(result.refused)
    return result


def take_photos(
    dataset: Dataset,
    sources: Sequence[Source],
    on_progress: OnProgress | None,
    *,
    in_dataset: bool,
    dry_run: bool = False,
) -> Iterator[Outcome]:
    """An outcome for each source, in order. A dry run stores nothing, and leaves new images unsaved."""
    for start in range(0, len(sources), BATCH):
        examined = []
        for done, source in enumerate(sources[start : start + BATCH], start + 1):
            examined.append(_examine(dataset, source, dry_run))
            if on_progress:
                on_progress(done, len(sources))
        if dry_run:
            yield from _place(dataset, examined)
            continue
        with transaction.atomic():
            lock_dataset(dataset.pk)
            outcomes = _place(dataset, examined)
            new = [each.image for each in outcomes if each.image and each.is_new]
            for image in (image for image in new if image.pk):
                image.save()
            Image.objects.bulk_create(image for image in new if image.pk is None)
            if in_dataset:
                give_sheets(dataset, [each.image.sha256 for each in outcomes if each.image])
        yield from outcomes


def _with_files(dataset: Dataset) -> QuerySet[Image]:
    # Repeating the index's condition lets the database use it.
    return Image.objects.filter(dataset=dataset).exclude(sha256="")


def _examine(dataset: Dataset, source: Source, dry_run: bool) -> Outcome:
    from annotation.images.pixels import examine

    try:
        data = source.read()
        sha256 = hashlib.sha256(data).hexdigest()
        if known := list(_with_files(dataset).filter(sha256=sha256)):
            return Outcome(known[0])
        for label, text, limit in (("licence", source.licence, 200), ("credit", source.credit, 500)):
            if len(text) > limit:
                raise InputError(f"Its {label} is longer than the limit of {limit} characters.")
        photo = examine(data)
    except InputError as error:
        return Outcome(None, refusal=str(error))
    image = Image(
        dataset=dataset,
        name=clean_name(source.name),
        file="" if dry_run else store("originals", dataset.pk, sha256, data),
        sha256=sha256,
        licence=source.licence,
        credit=source.credit,
        **asdict(photo),
    )
    return Outcome(image, is_new=True)


def _place(dataset: Dataset, examined: Sequence[Outcome]) -> list[Outcome]:
    """Give each new photo a free name, or the image that waits for it, unless it has been added meanwhile."""
    new = [each.image for each in examined if each.image and each.is_new]
    twins = {each.sha256: each for each in _with_files(dataset).filter(sha256__in=[i.sha256 for i in new])}
    wanted_names = [name for image in new for name in (image.name, _second_name(image))]
    names = set(Image.objects.filter(dataset=dataset, name__in=wanted_names).values_list("name", flat=True))
    waiting = awaiting(dataset, new)

    def place(image: Image) -> Outcome:
        if image.sha256 in twins:
            return Outcome(twins[image.sha256])
        try:
            owner = owner_of(image, waiting)
        except InputError as error:
            return Outcome(None, refusal=str(error))
        if owner:
            waiting.remove(owner)
            image.pk, image.name = owner.pk, owner.name
            image.licence, image.credit = image.licence or owner.licence, image.credit or owner.credit
        while not owner and image.name in names:
            image.name = _second_name(image)
        twins[image.sha256] = image
        names.add(image.name)
        return Outcome(image, is_new=True)

    return [place(each.image) if each.image and each.is_new else each for each in examined]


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
        Sheet(replica=replica, image_id=id, shuffle=shuffle_of(sha256))
        for id, sha256 in images.values_list("id", "sha256")
    )


def shuffle_of(digest: str) -> float:
    return int(digest[:13], 16) / 16**13


def _second_name(image: Image) -> str:
    path = PurePosixPath(image.name)
    return str(path.with_stem(f"{path.stem}-{image.sha256[:8]}"))
