"""Scenes that were sent back in every round, and a lead's decisions on them."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import InputError
from annotation.models import Sheet
from pipeline import amodal
from pipeline.engine.locking import lock_sheets
from pipeline.models import Project, Question
from pipeline.oversight import scenes
from pipeline.oversight.log import log
from pipeline.stages.drawn import drawn_scenes
from pipeline.stages.scenes import judge, load_scenes

DECISIONS = {"accept": "accepted_scene", "requeue": "requeued_scene", "dismiss": "dismissed_scene"}


def failed_scenes(project: Project) -> QuerySet[Question]:
    """Each as its last drawing. One that a lead dismissed returns only if it is drawn and fails again."""
    later = Question.objects.filter(sheet=OuterRef("sheet"), stage="scene", round__gt=OuterRef("round"))
    dismissed = project.acts.filter(
        image=OuterRef("sheet__image"), act=DECISIONS["dismiss"], at__gt=OuterRef("settled_at")
    )
    drawings = project.questions.all() if "scene" in project.stage_names else project.questions.none()
    failed = drawings.filter(
        ~Exists(later),
        ~Exists(dismissed),
        stage="scene",
        state=Question.State.SETTLED,
        outcome="drawn",
        sheet__replica=project.replica,
        sheet__status=Sheet.Status.FINISHED,
        sheet__layered=False,
    )
    return failed.select_related("sheet__image").order_by("id")


@transaction.atomic
def decide(project: Project, lead: User, drawing: Question, decision: str) -> None:
    [sheet] = lock_sheets([drawing.sheet_id])
    if not failed_scenes(project).filter(pk=drawing.pk).exists():
        raise InputError("This scene is already decided.")
    if decision == "accept":
        drawn = drawn_scenes([sheet.id])[sheet.id, drawing.round]
        for question in judge(load_scenes([sheet.id])[sheet.id], drawn, drawing.round, project.rules).against:
            scenes.overrule(project, question)
        amodal.carry_on(project, sheet.id)
    elif decision == "requeue":
        amodal.redraw(project, sheet)
    log(project, lead, DECISIONS[decision], what=sheet.image.name, image_id=sheet.image_id)
