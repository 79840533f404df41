"""Finding what an annotation file's images and categories are in a dataset. Nothing ambiguous is guessed."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.batches import batches
from annotation.errors import InputError
from annotation.formats import AnnotationFile, BadRecord, Id, ImageRecord, Instances
from annotation.formats.names import by_file_name, named
from annotation.images import Source, sources_in
from annotation.images.adding import take_photos
from annotation.images.awaited import BATCH, add_awaited, folders_agree, name_key
from annotation.images.storage import original_of
from annotation.models import Dataset, Image
from annotation.progress import OnProgress
from annotation.sources import clean_name
from annotation.vocabulary import add_vocabulary, categories_for

# A folder or a zip, or the files themselves.
Photos = Path | Sequence[Source] | None
# In grey levels of a fingerprint, on average.
ENCODING_NOISE = 2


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
    # How many of the refused could be more than one photo.
    ambiguous: int = 0
    photos_added: int = 0
    categories_created: int = 0

    def spoken_for(self, ids: Collection[int]) -> set[int]:
        """The categories that these of the file's stand for. Of a merged one they must name every part."""
        unmerged = {self.unmerged[id] for id in ids if id in self.unmerged}
        categories = {self.categories[id] for id in ids if id in self.categories}
        return {category for category in categories if self.parts[category] <= unmerged}


@dataclass(frozen=True)
class Options:
    # Without it, new photos get no sheet, and are neither annotated nor exported.
    in_dataset: bool = True
    # Whether an image with no photo is taken all the same.
    without_photos: bool = False
    # Nothing is kept. What would be new has an id that no row has.
    dry_run: bool = False
    on_progress: OnProgress | None = None


USUAL = Options()


class _Listed(NamedTuple):
    name: str


def match(
    dataset: Dataset, file: AnnotationFile | Instances, photos: Photos, options: Options = USUAL
) -> Matches:
    """Find the file's images as `match_images` does, add its categories, and say what each one is."""
    matches = match_images(dataset, file.images, photos, options)
    terms = file.categories.values()
    with transaction.atomic():
        matches.categories_created = add_vocabulary(dataset, terms).added
        for id, category in zip(file.categories, categories_for(dataset, terms), strict=True):
            if category:
                matches.categories[id] = category.merged_into_id or category.id
                matches.unmerged[id] = category.id
        for part, merged_into in dataset.categories.values_list("id", "merged_into"):
            matches.parts[merged_into or part].add(part)
        transaction.set_rollback(options.dry_run)
    return matches


def photos_for(dataset: Dataset, file: AnnotationFile, given: Photos) -> Photos:
    """The photos that were given, or else the file's own."""
    photos = given or file.photos
    if file.format != "labelme":
        return photos
    # labelme encodes a photo again to embed it, so the dataset's copy has other bytes and would be doubled.
    sources = sources_in([photos]) if isinstance(photos, Path) else photos
    known = by_file_name(_namesakes(dataset, by_file_name(sources)))
    return [
        photo
        for photo in sources
        if not any(_is_encoded_again(photo, image) for image in known.get(name_key(photo.name), []))
    ]


def _is_encoded_again(photo: Source, image: Image) -> bool:
    """A name alone does not tell: every batch from a camera may have its own 0001.jpg."""
    from annotation.duplicates.fingerprints import fingerprint
    from annotation.images.pixels import examine

    if not image.sha256 or not folders_agree(image.name, photo.name):
        return False
    try:
        data = photo.read()
        if hashlib.sha256(data).hexdigest() == image.sha256:
            return False
        examined = examine(data)
    except InputError:
        # It is refused by name when it is added.
        return False
    if (examined.width, examined.height) != (image.width, image.height):
        return False
    with default_storage.open(original_of(image)) as original:
        offered, kept = fingerprint(data), fingerprint(original.read())
    return fmean(abs(one - other) for one, other in zip(offered, kept, strict=True)) <= ENCODING_NOISE


def match_images(
    dataset: Dataset,
    image_records: Mapping[Id, ImageRecord] | Iterable[ImageRecord],
    photos: Photos,
    options: Options = USUAL,
) -> Matches:
    """Add any of a file's photos that are in `photos`, and say which image each record is."""
    listed = image_records.values() if isinstance(image_records, Mapping) else image_records
    records = {record.id: record for record in listed}
    matches = Matches()
    found = _find(dataset, records, photos, options, matches)
    if not found:
        hint = next((bad.reason for bad in matches.refused + matches.missing), "It lists none.")
        raise InputError(f"None of the file's images was found. {hint}")
    images = _take(dataset, found, options, matches)
    taken = set()
    for id in (id for id in records if id in images):
        record, image = records[id], images[id]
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
    if not options.dry_run:
        _credit([(image, records[id]) for id, image in matches.images.items()])
    return matches


def _find(
    dataset: Dataset, records: Mapping[Id, ImageRecord], photos: Photos, options: Options, matches: Matches
) -> dict[Id, Image | Source]:
    """Each record's photo to add, or its image, which is unsaved if it is new and has no photo."""
    names = {id: clean_name(record.file_name) for id, record in records.items()}
    listed = by_file_name(map(_Listed, dict.fromkeys(names.values())))
    known = by_file_name(_namesakes(dataset, listed))
    offered = by_file_name(sources_in([photos]) if isinstance(photos, Path) else photos or [])
    found: dict[Id, Image | Source] = {}
    for id, name in names.items():
        try:
            photo = _photo_of(name, offered, known, listed)
        except InputError as error:
            matches.refused.append(BadRecord("image", id, str(error)))
            matches.ambiguous += 1
            continue
        record = records[id]
        if photo is None and options.without_photos and record.width:
            photo = Image(dataset=dataset, name=name, width=record.width, height=record.height)
            photo.awaits, photo.licence, photo.credit = name_key(name), record.licence, record.credit
        if photo is None or (isinstance(photo, Image) and photo.awaits and not options.without_photos):
            matches.missing.append(BadRecord("image", id, f"There is no photo named {record.file_name}."))
        else:
            found[id] = photo
    return found


def _namesakes(dataset: Dataset, keys: Collection[str]) -> list[Image]:
    """Only names are read of the others, which may be far more."""
    ids = [id for id, name in dataset.images.values_list("id", "name").iterator() if name_key(name) in keys]
    return [image for batch in batches(ids, BATCH) for image in Image.objects.filter(id__in=batch)]


def _photo_of(
    name: str,
    offered: Mapping[str, list[Source]],
    known: Mapping[str, list[Image]],
    listed: Mapping[str, list[_Listed]],
) -> Image | Source | None:
    key = name_key(name)
    # An image with no photo has nothing but its name, so in another folder it is another image.
    images = [each for each in known.get(key, []) if not each.awaits or folders_agree(each.name, name)]
    source = named(name, offered) if key in offered else None
    if source and _is_for(name, source, listed):
        return replace(source, name=name) if any(e.awaits and e.name == name for e in images) else source
    image = named(name, {key: images}) if images else None
    return image if image and _is_for(name, image, listed) else None


def _is_for(name: str, photo: Image | Source, listed: Mapping[str, list[_Listed]]) -> bool:
    """A file may list one file name in several folders. Then the photo's folder says whose it is."""
    return len(listed[name_key(name)]) == 1 or named(photo.name, listed) == _Listed(name)


def _take(
    dataset: Dataset, found: Mapping[Id, Image | Source], options: Options, matches: Matches
) -> dict[Id, Image]:
    images = {id: each for id, each in found.items() if isinstance(each, Image)}
    sources = {id: each for id, each in found.items() if isinstance(each, Source)}
    outcomes = take_photos(
        dataset,
        list(sources.values()),
        options.on_progress,
        in_dataset=options.in_dataset,
        dry_run=options.dry_run,
    )
    added = set()
    for (id, source), (image, is_new, refusal) in zip(sources.items(), outcomes, strict=True):
        if image is None:
            matches.refused.append(BadRecord("image", id, f"{source.name}: {refusal}"))
            continue
        images[id] = image
        if is_new:
            added.add(image.sha256)
    matches.photos_added = len(added)
    unsaved = {id: image for id, image in images.items() if image.pk is None}
    if options.dry_run:
        stand_ins: dict[str, int] = {}
        for image in unsaved.values():
            image.pk = stand_ins.setdefault(image.sha256 or image.name, -1 - len(stand_ins))
        return images
    saved = add_awaited(dataset, list(unsaved.values()))
    return images | {id: saved[image.name] for id, image in unsaved.items()}


def _credit(matched: Sequence[tuple[Image, ImageRecord]]) -> None:
    """Give the file's licences and credits to the images that have none."""
    changed = []
    for image, record in matched:
        licence, credit = record.licence, record.credit
        if (licence and not image.licence) or (credit and not image.credit):
            image.licence, image.credit = image.licence or licence, image.credit or credit
            changed.append(image)
    for batch in batches(changed, BATCH):
        with transaction.atomic():
            for image in batch:
                Image.objects.filter(pk=image.pk).update(licence=image.licence, credit=image.credit)
