"""Choosing a worker's next questions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from pipeline.database import sql
from pipeline.engine import gold
from pipeline.engine.messages import MOST_TASKS
from pipeline.models import Assignment, Member, Question
from pipeline.quality.routes import pause_reason, route_of
from pipeline.stages import HOLDING_STAGES, STAGES
from pipeline.stages.base import AnyStage

# Later stages first, because they finish images. Last, those that no image waits for.
STAGE_ORDER = [*reversed(HOLDING_STAGES), *(name for name in STAGES if name not in HOLDING_STAGES)]

# A cursor trails the worker by at least this many sheets, and is forgotten after a while to come round for
# reopened work.
CURSOR_LAG = 4
CURSOR_SECONDS = 300
# Moving it takes a statement, so it waits until it trails by this many.
CURSOR_STRIDE = 24
# Of slow tasks, a worker who asks for a gallery gets only one to do and one to fetch ahead.
MOST_SLOW_TASKS = 2


@dataclass(frozen=True)
class Demand:
    """What a worker asks for."""

    stages: Sequence[str]
    count: int
    making_gold: bool = False
    # The question that they were given last.
    last: Question | None = None
    gallery: bool = False
    # The last of those that they still hold.
    held: Question | None = None


def waiting_for(member: Member, stage: AnyStage, most: int) -> int:
    if pause_reason(member, stage):
        return 0
    return sql.count_claimable(member, _wish(member, stage, making_gold=False), most)


def _wish(member: Member, stage: AnyStage, making_gold: bool) -> sql.Wish:
    if making_gold:
        return sql.Wish(stage.name, for_leads=True, from_sheet=0, contested_too=True)
    return sql.Wish(stage.name, False, _cursor(member, stage.name), gold.takes_contested(member, stage))


def claim(member: Member, demand: Demand) -> list[Assignment]:
    """Lease questions, oldest image first, from the first stage that has any.

    The caller saves the assignments.
    """
    for stage in (STAGES[name] for name in demand.stages):
        if pause_reason(member, stage):
            continue
        sized = (
            replace(demand, gallery=False, count=min(demand.count, MOST_SLOW_TASKS))
            if demand.gallery and not stage.in_galleries
            else demand
        )
        found = _of_one_run(_find(member, stage, sized))
        work = list({question.topic: question for question in reversed(found)}.values())[::-1]
        if work and (offers := _with_gold(member, stage, work, sized)):
            return lease(member, offers)
    return []


def _of_one_run(questions: Sequence[Question]) -> list[Question]:
    """One claim can reach two runs of an image, since the worker is in neither yet."""
    first: dict[int, int] = {}
    return [q for q in questions if first.setdefault(q.sheet.image_id, q.sheet_id) == q.sheet_id]


def _find(member: Member, stage: AnyStage, demand: Demand) -> list[Question]:
    wish = _wish(member, stage, demand.making_gold)
    if (
        demand.gallery
        and demand.held
        and (more := sql.lock_claimable(member, wish, demand.count, demand.held.category_id))
    ):
        return more
    found = sql.lock_claimable(member, wish, 1 if demand.gallery else demand.count)
    if found and not demand.making_gold:
        _move_cursor(member, stage.name, found[0].sheet_id)
    if demand.gallery and found:
        return sql.lock_claimable(member, wish, demand.count, found[0].category_id)
    return found


def _with_gold(member: Member, stage: AnyStage, work: Sequence[Question], demand: Demand) -> list[gold.Offer]:
    if not gold.gets_gold(member, stage):
        return [(question, Assignment.Purpose.WORK) for question in work]
    route = route_of(member, stage)
    entry = gold.entry_tasks(member, stage, route, demand.count)
    work = [question for question in work if route.trusted or not question.contested]
    if entry is not None or not work:
        return entry or []
    category_id = work[0].category_id if demand.gallery else None
    return gold.mixed_in(member, stage, route, work, demand.count, demand.last, category_id)


def lease(member: Member, offers: Sequence[gold.Offer]) -> list[Assignment]:
    # Gold has no slots to count.
    sql.count_lease([question for question, purpose in offers if purpose == Assignment.Purpose.WORK])
    now = timezone.now()
    return [
        Assignment(
            question=question,
            member_id=member.id,
            purpose=purpose,
            blocks=question.topic,
            category_shown=question.category_id,
            answers_shown=question.counted,
            # Apart by a tick, so that asking again gives them in the same order.
            leased_at=now + timedelta(microseconds=place),
            expires_at=now + lease_time(member),
        )
        for place, (question, purpose) in enumerate(offers)
    ]


def lease_time(member: Member) -> timedelta:
    return timedelta(minutes=member.project.rules.lease_minutes)


def _cursor(member: Member, stage: str) -> int:
    sheet_id, good_until = member.cursors.get(stage, (0, 0))
    return int(sheet_id) if time.time() < good_until else 0


def _move_cursor(member: Member, stage: str, sheet_id: int) -> None:
    cursor = _cursor(member, stage)
    if sheet_id - cursor >= CURSOR_STRIDE:
        good_until = member.cursors[stage][1] if cursor else time.time() + CURSOR_SECONDS
        member.cursors[stage] = (sheet_id - CURSOR_LAG, good_until)
        member.save(update_fields=["cursors"])


def forget_cursors(member: Member) -> int:
    forgotten = len(member.cursors)
    if forgotten:
        member.cursors = {}
        member.save(update_fields=["cursors"])
    return forgotten


def open_up_untaken(member: Member) -> int:
    """Let an idle worker have what was kept for others, once it has lain untaken for a lease's length."""
    untaken = member.project.questions.filter(
        state=Question.State.OPEN, leased=0, opened_at__lt=timezone.now() - lease_time(member)
    )
    own = Q(author=member, stage__in=[name for name, stage in STAGES.items() if stage.author_as_last_resort])
    kept = untaken.filter(own | Q(contested=True)).select_for_update(no_key=True, skip_locked=True)
    questions = Question.objects.filter(id__in=[question.id for question in kept[:MOST_TASKS]])
    questions.filter(own).update(author=None)
    return questions.update(contested=False)
