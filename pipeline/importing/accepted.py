"""Importing annotations as finished work.

Each image goes in whole or not at all, so an import that is killed can simply be run again.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.formats import AnnotationFile, BadRecord, Content
from annotation.images.adding import give_sheets
from annotation.matching import Matches, match
from annotation.models import Image, Pair, Sheet, lock_dataset
from pipeline.gold.sources import Progress, check_fit
from pipeline.importing.storing import store
from pipeline.models import Project, Question

# A batch is one transaction, which workers may have to wait for. Regions are rasterised inside it.
BATCH_IMAGES, BATCH_OBJECTS, BATCH_REGIONS = 200, 2000, 100


@dataclass
class AddedAnnotations:
    format: str
    images: int = 0
    masks: int = 0
    # Images that an earlier import gave the very same annotations.
    already_there: int = 0
    # Each record of the file that could not be used, and why.
    refused: list[str] = field(default_factory=list)


def add_accepted(
    project: Project, file: AnnotationFile, photos: Path | None, on_progress: Progress | None = None
) -> AddedAnnotations:
    check_fit(project, file)
    # A new photo gets its sheet together with its annotations, so that no worker is given it meanwhile.
    matches = match(project, file, photos or file.photos, in_dataset=False)
    added = AddedAnnotations(file.format)
    for batch in _batches(file, matches, on_progress):
        digests = {image: _digest(file, content) for image, content in batch.items()}
        with transaction.atomic():
            free = _take_sheets(project, batch, digests, matches, added)
            store(project, free, matches, federated=file.federated)
        added.images += len(free)
        added.masks += sum(len(content.regions or content.objects) for content in free.values())
    added.refused = [str(bad) for bad in file.bad_records + matches.refused + matches.missing]
    return added


def _batches(
    file: AnnotationFile, matches: Matches, on_progress: Progress | None
) -> Iterator[dict[Image, Content]]:
    batch: dict[Image, Content] = {}
    objects = regions = 0
    for done, (id, image) in enumerate(matches.images.items(), 1):
        content = file.read(msgspec.structs.replace(file.images[id], width=image.width, height=image.height))
        if content.is_usable:
            batch[image] = content
        objects, regions = objects + len(content.objects), regions + len(content.regions or ())
        if len(batch) >= BATCH_IMAGES or objects >= BATCH_OBJECTS or regions >= BATCH_REGIONS:
            yield batch
            batch, objects, regions = {}, 0, 0
        if on_progress:
            on_progress(done, len(matches.images))
    yield batch


def _digest(file: AnnotationFile, content: Content) -> str:
    """The same for the same annotations, however a file numbers them."""
    image = content.image
    names = [
        sorted(file.categories[id].name for id in ids if id in file.categories)
        for ids in (image.neg_category_ids, image.not_exhaustive_category_ids)
    ]
    objects = [
        (file.categories[each.category_id].name, each.segmentation, bool(each.iscrowd))
        for each in content.objects
    ]
    return hashlib.sha256(msgspec.msgpack.encode([names, objects, content.regions])).hexdigest()[:16]


def _take_sheets(
    project: Project,
    batch: dict[Image, Content],
    digests: dict[Image, str],
    matches: Matches,
    added: AddedAnnotations,
) -> dict[Sheet, Content]:
    """Lock the batch's sheets, and take those that nobody has worked on. The rest are counted or refused."""
    lock_dataset(project.pk)
    give_sheets(project, [image.sha256 for image in batch])
    sheets = project.sheets.filter(image__in=[image.pk for image in batch])
    locked = {sheet.image_id: sheet for sheet in sheets.order_by("id").select_for_update(no_key=True)}
    worked_on = Q(Exists(Question.objects.filter(sheet=OuterRef("pk")))) | Exists(
        Pair.objects.filter(sheet=OuterRef("pk"))
    )
    busy = set(sheets.filter(worked_on).values_list("id", flat=True))
    free = {}
    for image, content in batch.items():
        sheet = locked.get(image.pk)
        if sheet and sheet.imported == digests[image]:
            added.already_there += 1
        elif sheet and sheet.status == Sheet.Status.WAITING and not (sheet.imported or sheet.pk in busy):
            sheet.image, sheet.imported = image, digests[image]
            free[sheet] = content
        else:
            matches.refused.append(BadRecord("image", content.image.id, f"{image.name} {_why_not(sheet)}."))
    return free


def _why_not(sheet: Sheet | None) -> str:
    if sheet is None:
        return "has been left out of this project"
    if sheet.imported:
        return "already has other imported annotations, which were kept"
    return "has been started by workers, whose work was kept"
