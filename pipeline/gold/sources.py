"""Making gold of trusted images: a lead's own annotating, settled work, or what `files` has read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import InputError
from annotation.layering import scenes_of
from annotation.matching import USUAL, Options
from annotation.models import Image, Mask, Negative, Pair, Sheet
from pipeline.background import jobs
from pipeline.engine.starting import is_ready, start
from pipeline.gold import pool
from pipeline.models import Gold, Job, Project, Question
from pipeline.models.repeats import being_repeated
from pipeline.stages.gold import Trusted, TrustedObject

PROMOTE = "promote"
USUAL_IMAGES = 20
MOST_IMAGES = 5000


@dataclass
class AddedGold:
    images: int = 0
    questions: int = 0
    already_there: int = 0
    # Each record of the file that could not be used, and why.
    refused: list[str] = field(default_factory=list)


@transaction.atomic
def begin_authoring(project: Project, count: int = USUAL_IMAGES) -> int:
    """Set a random sample of unstarted images aside for the leads. Each becomes gold when they finish it."""
    if not is_ready(project):
        raise InputError("Add a vocabulary first.")
    waiting = project.sheets.filter(status=Sheet.Status.WAITING, searched_through=0).order_by("shuffle")
    sheets = list(waiting.select_for_update(no_key=True, skip_locked=True)[:count])
    if not sheets:
        raise InputError("No image is waiting to be started. Add some, or promote finished ones to gold.")
    start(project.as_author(), sheets)
    return len(sheets)


def authoring_left(project: Project) -> int:
    """How many of the images set aside for the leads are unfinished."""
    return (
        project.questions.filter(for_leads=True, state__in=Question.UNSETTLED)
        .values("sheet")
        .distinct()
        .count()
    )


def promotable(project: Project) -> QuerySet[Sheet]:
    """Finished images that have a photo, no active gold and no repeat under way."""
    has_gold = project.gold.filter(question__sheet__image=OuterRef("image")).exclude(state=Gold.State.RETIRED)
    return project.sheets.filter(
        ~Exists(has_gold), ~being_repeated("image"), status=Sheet.Status.FINISHED, image__awaits=""
    )


def promote(project: Project, *, images: Collection[int] | None = None, count: int = USUAL_IMAGES) -> Job:
    """Have Celery make gold of these finished images, or of a random sample."""
    sheets = promotable(project).order_by("shuffle").values_list("id", flat=True)
    ids = list(sheets[:count] if images is None else sheets.filter(image__in=images)[:MOST_IMAGES])
    if not ids:
        raise InputError("There is no finished image that is not gold already.")
    return jobs.schedule(project, PROMOTE, sheets=ids, by_lead=False)


@jobs.handles(PROMOTE)
def _promote(job: Job) -> dict[str, Any]:
    project, by_lead = job.project, job.arguments["by_lead"]
    sheets = promotable(project).filter(id__in=job.arguments["sheets"]).select_related("image").in_bulk()
    found = {id: Trusted(sheet.image.width, sheet.image.height) for id, sheet in sheets.items()}
    masks = Mask.objects.filter(
        instance__pair__sheet__in=sheets, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE, crowd=False
    )
    for id, category_id, segmentation in masks.order_by("id").values_list(
        "instance__pair__sheet", "instance__pair__category", "segmentation"
    ):
        found[id].objects.append(TrustedObject(category_id, segmentation))
    for id, category_id in Negative.objects.filter(sheet__in=sheets).values_list("sheet", "category"):
        found[id].absent.add(category_id)
    for id, regions in scenes_of([id for id, sheet in sheets.items() if sheet.layered]).items():
        completes = project.workflow != "amodal"
        found[id].regions = (
            regions if completes else [replace(region, instance_id=None) for region in regions]
        )
    if by_lead or "box" in project.stage_names:
        # A crowd's spotting establishes no absence. A lead's does, and what stands out is what people box.
        numbers = dict(project.vocabulary.values_list("id", "number"))
        for id, sheet in sheets.items():
            found[id].absent |= {each for each, number in numbers.items() if number <= sheet.searched_through}
    for pair in Pair.objects.filter(sheet__in=sheets).exclude(status=Pair.Status.REFUTED):
        found[pair.sheet_id].absent.discard(pair.category_id)
        if pair.exhaustive:
            found[pair.sheet_id].complete.add(pair.category_id)
    source = Gold.Source.LEAD if by_lead else Gold.Source.PROMOTED
    return vars(add_trusted(project, {sheets[id].image: trusted for id, trusted in found.items()}, source))


def add_trusted(
    project: Project,
    found: Mapping[Image, Trusted],
    source: Gold.Source,
    options: Options = USUAL,
    categories: Collection[int] = (),
) -> AddedGold:
    """`categories` are a file's, which a dry run has not added to the vocabulary."""
    vocabulary = set(project.vocabulary.values_list("id", flat=True))
    vocabulary |= set(categories)
    for trusted in found.values():
        trusted.objects = [each for each in trusted.objects if each.category in vocabulary]
        trusted.absent, trusted.complete = trusted.absent & vocabulary, trusted.complete & vocabulary
    seen = {category for trusted in found.values() for category in trusted.by_category}
    seen |= set(project.gold.filter(stage="verify").values_list("question__category", flat=True).distinct())
    added = AddedGold()
    for done, (image, trusted) in enumerate(found.items(), 1):
        trusted.smallest_object = project.smallest_object
        trusted.boxed = "box" in project.stage_names
        trusted.searched = vocabulary <= trusted.absent | set(trusted.by_category)
        decoys = sorted(trusted.absent & seen or trusted.absent)
        trusted.decoys = Random(image.sha256).sample(decoys, min(len(decoys), 10))
        questions = (
            pool.count(project, image, trusted)
            if options.dry_run
            else pool.add(project, image, trusted, source)
        )
        added.images += questions > 0
        added.already_there += questions == 0
        added.questions += questions
        if options.on_progress:
            options.on_progress(done, len(found))
    if not options.dry_run:
        pool.list_stages(project)
    return added
