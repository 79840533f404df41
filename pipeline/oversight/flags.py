"""Tasks that workers have flagged for the lead."""

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from pipeline.engine.locking import lock_sheets
from pipeline.engine.redeciding import redecide
from pipeline.models import Assignment, Project, Question


def flagged(project: Project) -> QuerySet[Question]:
    """Each has `flags`: the assignments that flagged it, newest first. Their `note` says why."""
    flags = Assignment.objects.filter(state=Assignment.State.FLAGGED).select_related("member__user")
    return (
        project.questions.filter(state=Question.State.FLAGGED)
        .select_related("sheet__image", "category", "pair", "instance", "mask")
        .prefetch_related(Prefetch("assignments", flags.order_by("-leased_at"), to_attr="flags"))
        .order_by("id")
    )


@transaction.atomic
def send_back(question: Question) -> None:
    """Return it to the queue. Whoever flagged it gets it only when they have nothing else to do."""
    lock_sheets([question.sheet_id])
    same = Question.objects.filter(id=question.id)
    same.filter(state=Question.State.FLAGGED).update(state=Question.State.OPEN)
    redecide(question.project, same)


def give_up(question: Question) -> None:
    """Settle it on the votes it has, or else with its stage's cautious outcome."""
    redecide(
        question.project, Question.objects.filter(id=question.id, state=Question.State.FLAGGED), give_up=True
    )
