"""A lead's orders for amodal work: completing accepted masks, and drawing a sample again to measure
agreement.
"""

from collections import defaultdict
from itertools import combinations
from statistics import median
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from msgspec import Struct, structs

from annotation.errors import InputError
from annotation.layering import scenes_of
from annotation.models import Mask, Replica, Sheet
from annotation.scenes import edge_agreement, region_agreement
from pipeline import jobs, sql
from pipeline.engine.review import in_batches, lock_sheets
from pipeline.engine.settling import post
from pipeline.engine.starting import start
from pipeline.models import Job, Project, Question
from pipeline.stages import STAGES, first_stage
from pipeline.stages.drafts import MOST_REGIONS

REPEAT = "repeat"
AGREEMENT = "agreement"
MOST_REPEATS = 9
MOST_REPEATED_IMAGES = 500


class Agreement(Struct):
    """Medians over every two independent scenes of one image. Null until there are two."""

    images: int
    comparisons: int
    waiting: int
    region_f: float | None
    edge_f: float | None


def completable(project: Project) -> QuerySet[Sheet]:
    """Finished images with accepted masks that have not been sent on."""
    masks = Mask.objects.filter(instance__pair__sheet=OuterRef("pk"), status=Mask.Status.ACCEPTED)
    sent = Question.objects.filter(sheet=OuterRef("pk"), stage="scene").exclude(
        state=Question.State.WITHDRAWN
    )
    too_many = masks.order_by("id")[MOST_REGIONS : MOST_REGIONS + 1]
    return project.sheets.filter(
        Exists(masks), ~Exists(too_many), ~Exists(sent), status=Sheet.Status.FINISHED, layered=False
    ).filter(image__awaits="")


def send_on(project: Project, count: int | None = None) -> int:
    """Have the masks of some or all finished images completed and ordered by depth.

    Returns how many images.
    """
    if project.workflow != "lvis":
        raise InputError("Only an lvis project's masks can be sent on for amodal completion.")
    sheet_ids = list(completable(project).order_by("shuffle").values_list("id", flat=True)[:count])
    if not sheet_ids:
        raise InputError("There is no finished image with masks that has not been sent on.")
    project.completes_masks = True
    project.save(update_fields=["completes_masks"])
    for batch in in_batches(sheet_ids):
        with transaction.atomic():
            lock_sheets(batch)
            sheets = list(completable(project).filter(id__in=batch))
            # An image that lost its masks before it was drawn has its question already.
            earlier = Question.objects.filter(sheet__in=sheets, stage="scene", round=1)
            again = set(earlier.values_list("sheet", flat=True))
            earlier.update(state=Question.State.OPEN)
            new = [sheet for sheet in sheets if sheet.id not in again]
            post(project, [q for sheet in new for q in STAGES["scene"].opening(sheet, 0, project.rules)])
            Sheet.objects.filter(id__in=[sheet.id for sheet in sheets]).update(status=Sheet.Status.OUTLINING)
    return len(sheet_ids)


@transaction.atomic
def repeat(project: Project, images: int, times: int) -> int:
    """Have a random sample drawn this many more times, blind and each by somebody else. None of it is
    exported.

    Returns how many scenes that adds.
    """
    if first_stage(project).name != "scene":
        raise InputError("Only an amodal project's images can be drawn again.")
    if not (1 <= times <= MOST_REPEATS and 1 <= images <= MOST_REPEATED_IMAGES):
        raise InputError(
            f"Up to {MOST_REPEATED_IMAGES} images can be drawn again, 1 to {MOST_REPEATS} times."
        )
    if project.crew.count() <= times:
        raise InputError(f"That takes {times + 1} people, as nobody draws an image twice.")
    sample = list(project.sheets.filter(image__awaits="").order_by("shuffle")[:images])
    added = 0
    for number in range(1, times + 1):
        replica, _ = Replica.objects.select_for_update(no_key=True).get_or_create(
            dataset=project, name=f"{REPEAT} {number}"
        )
        there = set(replica.sheets.values_list("image", flat=True))
        sheets = [
            Sheet(replica=replica, image_id=each.image_id, shuffle=each.shuffle)
            for each in sample
            if each.image_id not in there
        ]
        sql.save(sheets)
        start(project, sheets)
        added += len(sheets)
    return added


def measure_agreement(project: Project) -> Job:
    """A job, since it draws the edges of every scene that it compares."""
    if project.workflow != "amodal":
        raise InputError("Agreement is measured on an amodal project's scenes.")
    return measurements(project).filter(state=Job.State.DUE).first() or jobs.schedule(project, AGREEMENT)


def measurements(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=AGREEMENT).order_by("-created_at")


@jobs.handles(AGREEMENT)
def _measure(job: Job) -> dict[str, Any]:
    return structs.asdict(agreement(job.project))


def agreement(project: Project) -> Agreement:
    repeats = Sheet.objects.filter(replica__dataset=project, replica__name__startswith=REPEAT)
    sheets = (repeats | project.sheets.filter(image__in=repeats.values("image"))).filter(layered=True)
    by_image = defaultdict(list)
    scenes = scenes_of(list(sheets.values_list("id", flat=True)))
    for sheet in sheets.select_related("image"):
        by_image[sheet.image].append(scenes[sheet.id])
    compared = [
        (a, b, image.width, image.height)
        for image, each in by_image.items()
        for a, b in combinations(each, 2)
    ]
    return Agreement(
        images=sum(len(each) > 1 for each in by_image.values()),
        comparisons=len(compared),
        waiting=repeats.exclude(status=Sheet.Status.FINISHED).count(),
        region_f=median(region_agreement(*each) for each in compared) if compared else None,
        edge_f=median(edge_agreement(*each) for each in compared) if compared else None,
    )
