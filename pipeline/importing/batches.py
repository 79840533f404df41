"""Importing annotations as finished work or as drafts.

Each image goes in whole or not at all, so an import that is killed can simply be run again.
"""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.errors import InputError
from annotation.formats import AnnotationFile, BadRecord, Content, Term
from annotation.formats.terms import match_key
from annotation.images.adding import shuffle_of
from annotation.matching import Matches, Options, match, photos_for
from annotation.models import LEFT_OUT, Image, Pair, Sheet, lock_dataset
from annotation.progress import OnProgress
from annotation.vocabulary import categories_for
from pipeline.gold.files import check_fit, check_kind
from pipeline.importing.report import ImportReport
from pipeline.importing.storing import Taken, store, store_drafts
from pipeline.importing.uses import Use
from pipeline.models import Project, Question
from pipeline.models.drafts import SceneFromFile
from pipeline.stages.drawn import SceneRegion, check_scene

# A batch is one transaction, which workers may have to wait for. Regions are rasterised inside it.
BATCH_IMAGES, BATCH_OBJECTS, BATCH_REGIONS = 500, 4000, 100


@dataclass
class _Batch:
    # How many of the file's images have been read, these included.
    done: int = 0
    contents: dict[Image, Content] = field(default_factory=dict)
    digests: dict[Image, str] = field(default_factory=dict)
    objects: int = 0
    regions: int = 0

    @property
    def is_full(self) -> bool:
        return (
            len(self.contents) >= BATCH_IMAGES
            or self.objects >= BATCH_OBJECTS
            or self.regions >= BATCH_REGIONS
        )


class Import:
    def __init__(self, project: Project, file: AnnotationFile, use: Use, dry_run: bool) -> None:
        self.project, self.file = project, file
        self.as_drafts = use == Use.DRAFTS
        self.report = ImportReport(file.format, use, dry_run)
        self.matches = Matches()
        self._region_names: set[str] = set()

    def run(self, photos: Path | None, on_progress: OnProgress | None) -> ImportReport:
        if self.as_drafts:
            check_kind(self.project, self.file, "Drafts for this project come")
        check_fit(self.project, self.file)
        # A new photo gets its sheet together with its annotations, so that no worker is given it meanwhile.
        options = Options(
            in_dataset=False,
            without_photos=not self.as_drafts,
            dry_run=self.report.dry_run,
            on_progress=on_progress,
        )
        self.matches = match(self.project, self.file, photos_for(self.project, self.file, photos), options)
        batches = self._batches()
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(next, batches)
            while batch := coming.result():
                with transaction.atomic():
                    self._take(batch)
                    # It is read during the commit, which checks every reference and needs no Python.
                    coming = reader.submit(next, batches)
                if on_progress:
                    on_progress(batch.done, len(self.matches.images))
        return self.report.close(self.file, self.matches)

    def _batches(self) -> Iterator[_Batch | None]:
        """None marks the end. This runs in a thread of its own, and must not use the database."""
        batch, images = _Batch(), self.matches.images
        records = (
            msgspec.structs.replace(self.file.images[id], width=image.width, height=image.height)
            for id, image in images.items()
        )
        for image, content in zip(images.values(), self.file.read_all(records), strict=True):
            batch.done += 1
            batch.objects += len(content.objects)
            batch.regions += len(content.regions or ())
            if content.is_usable and self._can_be_reviewed(content):
                batch.contents[image], batch.digests[image] = content, _digest(self.file, content)
            if batch.is_full or batch.done == len(images):
                yield batch
                batch = _Batch(batch.done)
        yield None

    def _take(self, batch: _Batch) -> None:
        self._count_region_names(batch.contents)
        taken = self._take_sheets(batch) if self.report.dry_run else self._store(batch)
        self.report.images += len(taken)
        self.report.masks += sum(len(content.regions or content.objects) for _, content in taken)

    def _can_be_reviewed(self, content: Content) -> bool:
        """A draft scene is held to the limits of a drawn one."""
        image = content.image
        try:
            if self.as_drafts and content.regions:
                check_scene(
                    [SceneRegion.showing(each) for each in content.regions], image.width, image.height
                )
        except InputError as error:
            self.matches.refused.append(BadRecord("image", image.id, str(error)))
            return False
        return True

    def _count_region_names(self, batch: dict[Image, Content]) -> None:
        """A file of scenes lists no categories: each region names its own."""
        names = {match_key(each.name): each.name for c in batch.values() for each in c.regions or ()}
        if fresh := [Term(name) for key, name in names.items() if key not in self._region_names]:
            new = categories_for(self.project, fresh).count(None)
            self.report.categories_created += new
            self.report.categories_matched += len(fresh) - new
            self._region_names |= names.keys()

    def _store(self, batch: _Batch) -> Taken:
        lock_dataset(self.project.pk)
        taken = self._take_sheets(batch)
        if self.as_drafts:
            store_drafts(self.project, taken, self.matches)
        else:
            store(self.project, taken, self.matches, federated=self.file.federated)
        return taken

    def _take_sheets(self, batch: _Batch) -> Taken:
        """The batch's sheets that nobody has worked on, locked or new. The rest are counted or refused."""
        ids = [image.pk for image in batch.contents]
        sheets = self.project.sheets.filter(image__in=ids).order_by("id")
        locked = sheets if self.report.dry_run else sheets.select_for_update(no_key=True)
        existing = {sheet.image_id: sheet for sheet in locked}
        worked_on = Q(
            *(
                Exists(table.objects.filter(sheet=OuterRef("pk")))
                for table in (Question, Pair, SceneFromFile)
            ),
            _connector=Q.OR,
        )
        busy = set(sheets.filter(worked_on).values_list("id", flat=True) if existing else ())
        aside = Sheet.objects.filter(image__in=ids, replica__name=LEFT_OUT)
        left_out = set(aside.values_list("image", flat=True))
        mark = "drafted" if self.as_drafts else "imported"
        taken = []
        for image, content in batch.contents.items():
            sheet = existing.get(image.pk) or self._new_sheet(image)
            if getattr(sheet, mark) == batch.digests[image]:
                self.report.already_there += 1
            elif why := _why_not(sheet, image.pk in left_out, sheet.pk in busy):
                self.matches.refused.append(BadRecord("image", content.image.id, f"{image.name} {why}."))
            else:
                sheet.image = image
                setattr(sheet, mark, batch.digests[image])
                taken.append((sheet, content))
        return taken

    def _new_sheet(self, image: Image) -> Sheet:
        digest = image.sha256 or hashlib.sha256(image.name.encode()).hexdigest()
        return Sheet(replica_id=self.project.replica.pk, shuffle=shuffle_of(digest))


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


def _why_not(sheet: Sheet, left_out: bool, busy: bool) -> str:
    if left_out:
        return "has been left out of this project"
    if sheet.imported:
        return "already has other imported annotations, which were kept"
    if sheet.drafted and busy:
        return "already has drafts, which were kept"
    if busy or sheet.status != Sheet.Status.WAITING:
        return "has been started by workers, whose work was kept"
    return ""
