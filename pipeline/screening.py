"""Screening for near-duplicates, leaving images out of a project, and putting them back.

A left-out image's sheet moves, with all that hangs from it, to a replica that is not exported.
"""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.duplicates import groups
from annotation.models import LEFT_OUT, Image, Replica, Sheet
from pipeline.background import jobs
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.redeciding import redecide
from pipeline.engine.settling import post, refresh_sheets
from pipeline.engine.suspending import BEFORE_LEFT_OUT, reinstate, suspend, suspended
from pipeline.models import Job, Project, Question
from pipeline.sampling import sample_soon
from pipeline.stages.pairs import advance
from pipeline.stages.scenes import advance_scenes
from pipeline.workflows import AMODAL

SCREEN, THIN_OUT = "screen", "thin_out"


def under_way(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[SCREEN, THIN_OUT], state__in=Job.UNDER_WAY)


def start(project: Project, kind: str) -> Job:
    """Schedule SCREEN or THIN_OUT, unless it is waiting already."""
    return project.jobs.filter(kind=kind, state=Job.State.DUE).first() or jobs.schedule(project, kind)


@jobs.handles(SCREEN)
def screen(job: Job) -> dict[str, Any]:
    def note(done: int, total: int) -> None:
        Job.objects.filter(id=job.id).update(result={"done": done, "total": total})

    return groups.screen(job.project, note)


@jobs.handles(THIN_OUT)
def thin_out(job: Job) -> dict[str, Any]:
    """Leave out all but the best copy in every group."""
    seen, extra = set(), []
    for id, group in groups.best_first(groups.grouped(job.project)).values_list("id", "fingerprint__group"):
        if group in seen:
            extra.append(id)
        seen.add(group)
    return {"left_out": leave_out(job.project, extra)}


def count_suggested(project: Project) -> int:
    """How many images `thin_out` would leave out."""
    kept = groups.grouped(project).filter(Exists(project.sheets.filter(image=OuterRef("pk"))))
    counts = kept.aggregate(images=Count("id"), groups=Count("fingerprint__group", distinct=True))
    return int(counts["images"] - counts["groups"])


def left_out(project: Project) -> QuerySet[Image]:
    sheets = Sheet.objects.filter(replica__dataset=project, replica__name=LEFT_OUT)
    return Image.objects.filter(id__in=sheets.values("image"))


def leave_out(project: Project, image_ids: Collection[int]) -> int:
    """Stop annotating and exporting these, and count those that were still in. Every answer is kept."""
    aside, _ = Replica.objects.get_or_create(dataset=project, name=LEFT_OUT)
    moved = 0
    for batch in in_batches(image_ids):
        with transaction.atomic():
            sheet_ids = _lock(project, batch)
            moved += project.sheets.filter(id__in=sheet_ids).update(replica=aside)
            suspend_left_out(sheet_ids)
    sample_soon(project)
    return moved


def suspend_left_out(sheet_ids: Collection[int]) -> None:
    """Withdraw what is unsettled on those of these locked sheets whose images are left out."""
    aside = Sheet.objects.filter(id__in=sheet_ids, image__sheets__replica__name=LEFT_OUT)
    suspend(Question.objects.filter(sheet__in=aside), BEFORE_LEFT_OUT)


@transaction.atomic
def put_back(project: Project, image_id: int) -> None:
    """Work on the image goes on from where it stopped."""
    sheet_ids = _lock(project, [image_id])
    if not Sheet.objects.filter(id__in=sheet_ids, replica__name=LEFT_OUT).update(replica=project.replica):
        return
    questions = project.questions.filter(sheet__in=sheet_ids)
    withdrawn = suspended(questions, BEFORE_LEFT_OUT)
    pair_ids = set(withdrawn.exclude(pair=None).values_list("pair", flat=True))
    scene_ids = set(withdrawn.filter(stage__in=AMODAL).values_list("sheet", flat=True))
    reinstate(withdrawn, BEFORE_LEFT_OUT)
    # Rules may have changed meanwhile, and answers may have been revoked.
    post(project, advance(project, pair_ids) + advance_scenes(project, scene_ids))
    redecide(project, questions)
    refresh_sheets(project, sheet_ids)
    sample_soon(project)


def _lock(project: Project, image_ids: Collection[int]) -> list[int]:
    """The images' sheets in every replica, since independent repeats stop and go on with them."""
    sheets = Sheet.objects.filter(replica__dataset=project, image__in=image_ids)
    return [sheet.id for sheet in lock_sheets(list(sheets.values_list("id", flat=True)))]
