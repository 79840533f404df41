"""Ending leases, so that their questions come round again."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pipeline.database import sql
from pipeline.models import Assignment, Member, Question


def end_lease(assignment: Assignment, state: Assignment.State) -> None:
    """Change the assignment and its question in memory.

    Only an expired lease lets the worker straight back in.
    """
    is_gold = assignment.purpose != Assignment.Purpose.WORK
    if assignment.state == Assignment.State.LEASED and not is_gold:
        assignment.question.leased -= 1
    assignment.state = state
    # Nobody gets the same gold twice.
    if state == Assignment.State.EXPIRED and not is_gold:
        assignment.blocks = None


def share_questions(assignments: Collection[Assignment]) -> list[Question]:
    """Make assignments on the same question point to one object, so that their changes add up."""
    questions: dict[int, Question] = {}
    for assignment in assignments:
        assignment.question = questions.setdefault(assignment.question_id, assignment.question)
    return list(questions.values())


@transaction.atomic
def release(assignments: QuerySet[Assignment]) -> int:
    """End these leases. Those that are busy just now are left for the next sweep."""
    leases = list(
        assignments.filter(state=Assignment.State.LEASED)
        .select_related("question")
        .select_for_update(of=("self", "question"), no_key=True, skip_locked=True)
    )
    questions = share_questions(leases)
    for lease in leases:
        end_lease(lease, Assignment.State.EXPIRED)
    sql.save(leases)
    sql.save(questions)
    return len(leases)


def expire_leases() -> int:
    overdue = Assignment.objects.filter(state=Assignment.State.LEASED, expires_at__lte=timezone.now())
    # Gold for training and qualifying keeps nobody waiting, and would be used up by lapsing.
    overdue = overdue.filter(purpose__in=[Assignment.Purpose.WORK, Assignment.Purpose.CHECK])
    return release(overdue) if overdue.exists() else 0


def forgive_skips(member: Member, *, but: Collection[UUID]) -> int:
    """Let a worker be asked again what they skipped or flagged."""
    passed = member.assignments.filter(state__in=[Assignment.State.SKIPPED, Assignment.State.FLAGGED])
    return (
        passed.filter(purpose=Assignment.Purpose.WORK)
        .exclude(blocks=None)
        .exclude(id__in=but)
        .update(blocks=None)
    )
