"""Choosing a worker's next questions."""

import time
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from pipeline import sql
from pipeline.models import Assignment, Member, Question
from pipeline.stages import STAGES

# Later stages first, because they finish images. Last, those that no image waits for.
STAGE_ORDER = sorted(STAGES, key=lambda name: (not STAGES[name].holds_image, -STAGES[name].number))

# A cursor trails the worker by this many sheets, and is forgotten after a while to come round for reopened
# work.
CURSOR_LAG = 100
CURSOR_SECONDS = 300


def waiting_for(member: Member, stage: str, most: int) -> int:
    return sql.count_claimable(member, stage, _cursor(member, stage), most)


def claim(member: Member, stages: Sequence[str], count: int) -> list[Assignment]:
    """Lease up to `count` questions, oldest image first, from the first of these stages that has any.

    The caller saves the assignments.
    """
    for stage in stages:
        found = sql.lock_claimable(member, stage, _cursor(member, stage), count)
        if questions := list({question.topic: question for question in reversed(found)}.values())[::-1]:
            _move_cursor(member, stage, questions[0].sheet_id)
            return lease(member, questions)
    return []


def lease(member: Member, questions: Sequence[Question]) -> list[Assignment]:
    sql.count_lease(questions)
    now = timezone.now()
    expires_at = now + lease_time(member)
    return [
        Assignment(
            question=question,
            category_shown=question.category_id,
            member_id=member.id,
            blocks=question.topic,
            leased_at=now,
            expires_at=expires_at,
        )
        for question in questions
    ]


def lease_time(member: Member) -> timedelta:
    return timedelta(minutes=member.project.rules.lease_minutes)


def _cursor(member: Member, stage: str) -> int:
    sheet_id, good_until = member.cursors.get(stage, (0, 0))
    return int(sheet_id) if time.time() < good_until else 0


def _move_cursor(member: Member, stage: str, sheet_id: int) -> None:
    cursor = _cursor(member, stage)
    if sheet_id - cursor >= 2 * CURSOR_LAG:
        good_until = member.cursors[stage][1] if cursor else time.time() + CURSOR_SECONDS
        member.cursors[stage] = (sheet_id - CURSOR_LAG, good_until)
        member.save(update_fields=["cursors"])


def forget_cursors(member: Member) -> int:
    forgotten = len(member.cursors)
    if forgotten:
        member.cursors = {}
        member.save(update_fields=["cursors"])
    return forgotten


def return_to_author(member: Member) -> int:
    """Let an idle worker redo their own work when nobody else has taken it for as long as a lease lasts."""
    stages = [name for name, stage in STAGES.items() if stage.author_as_last_resort]
    own = member.project.questions.filter(
        state=Question.State.OPEN, stage__in=stages, author=member, leased=0
    )
    untaken = own.filter(opened_at__lt=timezone.now() - lease_time(member)).select_for_update(
        no_key=True, skip_locked=True
    )
    return Question.objects.filter(id__in=[question.id for question in untaken]).update(author=None)
