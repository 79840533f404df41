"""Finding what an annotation file's images and categories are in a dataset. Nothing ambiguous is guessed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from annotation.errors import InputError
from annotation.formats import BadRecord, ImageRecord, Instances
from annotation.formats.instances import Id
from annotation.images import Source, add_images, sources_in
from annotation.images.sources import clean_name
from annotation.models import Dataset, Image
from annotation.vocabulary import add_vocabulary, categories_for


@dataclass
class Matches:
    """By the file's own ids."""

    images: dict[Id, Image] = field(default_factory=dict)
    categories: dict[int, int] = field(default_factory=dict)
    # The categories as the file names them, before any merge.
    unmerged: dict[int, int] = field(default_factory=dict)
    refused: list[BadRecord] = field(default_factory=list)
    missing: list[BadRecord] = field(default_factory=list)


Named = TypeVar("Named", Image, Source)


def by_file_name(things: Iterable[Named]) -> dict[str, list[Named]]:
    index = defaultdict(list)
    for thing in things:
        index[_file_name(thing.name)].append(thing)
    return index


def match(dataset: Dataset, instances: Instances, photos: Path | None, *, in_dataset: bool = True) -> Matches:
    """Find the file's images as `match_images` does, add its categories, and say what each one is."""
    matches = match_images(dataset, instances.images, photos, in_dataset=in_dataset)
    add_vocabulary(dataset, instances.categories.values())
    for id, category in zip(
        instances.categories, categories_for(dataset, instances.categories.values()), strict=True
    ):
        if category:
            matches.categories[id] = category.merged_into_id or category.id
            matches.unmerged[id] = category.id
    return matches


def match_images(
    dataset: Dataset,
    image_records: Mapping[Id, ImageRecord] | Iterable[ImageRecord],
    photos: Path | None,
    in_dataset: bool = True,
) -> Matches:
    """Add any of a file's photos that are in `photos`, and say which image each record is.

    Photos added with `in_dataset` false are kept for reference, and are neither annotated nor exported.
    """
    listed = image_records.values() if isinstance(image_records, Mapping) else image_records
    records = {record.id: record for record in listed}
    matches = Matches()
    known = by_file_name(dataset.images.all())
    offered = by_file_name(sources_in([photos]) if photos else [])
    found: dict[Id, Image | Source] = {}
    for record in records.values():
        try:
            if photo := _named(record, offered) or _named(record, known):
                found[record.id] = photo
            else:
                matches.missing.append(
                    BadRecord("image", record.id, f"There is no photo named {record.file_name}.")
                )
        except InputError as error:
            matches.refused.append(BadRecord("image", record.id, str(error)))
    if not found:
        hint = next((bad.reason for bad in matches.refused + matches.missing), "It lists none.")
        raise InputError(f"None of the file's images was found. {hint}")

    refusals = dict(
        add_images(
            dataset, [each for each in found.values() if isinstance(each, Source)], in_dataset=in_dataset
        ).refused
    )
    by_hash = {image.sha256: image for image in dataset.images.all()}
    taken = set()
    for id, photo in found.items():
        record = records[id]
        if isinstance(photo, Source) and clean_name(photo.name) in refusals:
            matches.refused.append(
                BadRecord("image", id, f"{photo.name}: {refusals[clean_name(photo.name)]}")
            )
            continue
        image = photo if isinstance(photo, Image) else by_hash[hashlib.sha256(photo.read()).hexdigest()]
        if record.width and (image.width, image.height) != (record.width, record.height):
            reason = f"{image.name} is {image.width} by {image.height} pixels, "
            reason += f"but the file says {record.width} by {record.height}."
            matches.refused.append(BadRecord("image", id, reason))
        elif image.id in taken:
            matches.refused.append(
                BadRecord("image", id, f"An earlier image is the same photo, {image.name}.")
            )
        else:
            taken.add(image.id)
            matches.images[id] = image
    return matches


def _file_name(path: str) -> str:
    return clean_name(path).rpartition("/")[2].casefold()


def _named(record: ImageRecord, index: Mapping[str, list[Named]]) -> Named | None:
    """The photo of that file name. Among several, the one whose folders agree."""
    candidates = index.get(_file_name(record.file_name), [])
    if len(candidates) > 1:
        wanted = f"/{clean_name(record.file_name)}"
        agreeing = [each for each in candidates if f"/{each.name}" == wanted] or [
            each
            for each in candidates
            if wanted.endswith(f"/{each.name}") or f"/{each.name}".endswith(wanted)
        ]
        if len(agreeing) != 1:
            raise InputError(f"{record.file_name} could be {candidates[0].name} or {candidates[1].name}.")
        return agreeing[0]
    return next(iter(candidates), None)
