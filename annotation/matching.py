"""Finding what an annotation file's images and categories are in a dataset. Nothing ambiguous is guessed."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotation.errors import InputError
from annotation.formats import AnnotationFile, BadRecord, Id, ImageRecord, Instances
from annotation.formats.names import by_file_name, named
from annotation.images import Source, add_images, sources_in
from annotation.models import Dataset, Image
from annotation.sources import clean_name
from annotation.vocabulary import add_vocabulary, categories_for

# A folder or a zip, or the files themselves.
Photos = Path | Sequence[Source] | None


@dataclass
class Matches:
    """By the file's own ids."""

    images: dict[Id, Image] = field(default_factory=dict)
    categories: dict[int, int] = field(default_factory=dict)
    # The categories as the file names them, before any merge.
    unmerged: dict[int, int] = field(default_factory=dict)
    # By a category's id in the dataset: itself, and all that were merged into it.
    parts: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    refused: list[BadRecord] = field(default_factory=list)
    missing: list[BadRecord] = field(default_factory=list)

    def spoken_for(self, ids: Collection[int]) -> set[int]:
        """The categories that these of the file's stand for. Of a merged one they must name every part."""
        unmerged = {self.unmerged[id] for id in ids if id in self.unmerged}
        categories = {self.categories[id] for id in ids if id in self.categories}
        return {category for category in categories if self.parts[category] <= unmerged}


def match(
    dataset: Dataset, file: AnnotationFile | Instances, photos: Photos, *, in_dataset: bool = True
) -> Matches:
    """Find the file's images as `match_images` does, add its categories, and say what each one is."""
    matches = match_images(dataset, file.images, photos, in_dataset=in_dataset)
    add_vocabulary(dataset, file.categories.values())
    for id, category in zip(file.categories, categories_for(dataset, file.categories.values()), strict=True):
        if category:
            matches.categories[id] = category.merged_into_id or category.id
            matches.unmerged[id] = category.id
    for part, merged_into in dataset.categories.values_list("id", "merged_into"):
        matches.parts[merged_into or part].add(part)
    return matches


def match_images(
    dataset: Dataset,
    image_records: Mapping[Id, ImageRecord] | Iterable[ImageRecord],
    photos: Photos,
    in_dataset: bool = True,
) -> Matches:
    """Add any of a file's photos that are in `photos`, and say which image each record is.

    Photos added with `in_dataset` false are kept for reference, and are neither annotated nor exported.
    """
    listed = image_records.values() if isinstance(image_records, Mapping) else image_records
    records = {record.id: record for record in listed}
    matches = Matches()
    known = by_file_name(dataset.images.all())
    offered = by_file_name(sources_in([photos]) if isinstance(photos, Path) else photos or [])
    found: dict[Id, Image | Source] = {}
    for record in records.values():
        try:
            if photo := named(record.file_name, offered) or named(record.file_name, known):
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

    sources = [each for each in found.values() if isinstance(each, Source)]
    refusals = dict(add_images(dataset, sources, in_dataset=in_dataset).refused)
    by_hash = {image.sha256: image for image in dataset.images.all()} if sources else {}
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
