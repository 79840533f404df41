"""Serving gold: for training, for qualifying, and slipped in among real work."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import msgspec
from django.db.models import prefetch_related_objects

from pipeline.database import sql
from pipeline.engine.messages import Lesson
from pipeline.models import Assignment, Gold, Member, Question
from pipeline.quality.routes import Route, route_of
from pipeline.stages.base import AnyStage
from pipeline.stages.gold import Key
from pipeline.stages.messages import Message

Purpose = Assignment.Purpose
Offer = tuple[Question, Assignment.Purpose]

# Real tasks come in runs from one image, so gold comes in short runs too, and only between images.
LONGEST_RUN = 3
# A worker who owes this much gets it without waiting for the image to change.
MOST_OWED = 5
# More qualifying tasks skipped than this count as wrong, or skipping would be a way round them.
FREE_SKIPS = 3


def gets_gold(member: Member, stage: AnyStage) -> bool:
    return stage.name in member.project.gold_stages and member.role == Member.Role.WORKER


def takes_contested(member: Member, stage: AnyStage) -> bool:
    """Nobody is kept from work for lack of a trust that they have had no way to earn."""
    measured = gets_gold(member, stage) and stage.name in member.qualified
    return route_of(member, stage).trusted or not measured


def entry_tasks(member: Member, stage: AnyStage, route: Route, count: int) -> list[Offer] | None:
    """What a worker must do before real work here, which may be to wait. None once they are through."""
    if stage.name in member.qualified:
        return None
    rules = member.project.rules
    earlier = member.assignments.exclude(purpose=Purpose.WORK).filter(question__stage=stage.name)
    done = Counter(earlier.values_list("purpose", "state"))
    for purpose, needed in ((Purpose.TRAINING, rules.training), (Purpose.QUALIFYING, rules.qualifying)):
        # Practice that is passed over is not made up, or it could use up the gold that qualifying needs.
        states = Assignment.State.values if purpose == Purpose.TRAINING else ["answered", "leased"]
        lacking = needed - sum(done[purpose, state] for state in states)
        if lacking > 0 and (gold := _fresh_gold(member, stage, min(count, lacking))):
            return [(question, purpose) for question in gold]
        if done[purpose, "leased"]:
            return []
    if route.gold_answers < done[Purpose.QUALIFYING, "answered"]:
        return []
    member.qualified.append(stage.name)
    member.save(update_fields=["qualified"])
    return None


def mixed_in(
    member: Member,
    stage: AnyStage,
    route: Route,
    work: Sequence[Question],
    count: int,
    last: Question | None,
    category_id: int | None,
) -> list[Offer]:
    """Up to `count` tasks: this work in order, with gold at the worker's rate.

    In a gallery, gold of its category.
    """
    owed = before = member.gold_owed.get(stage.name, 0)
    odds = route.gold_rate / max(1 - route.gold_rate, 0.01)
    plan: list[Question | None] = []
    sheet_id = last.sheet_id if last else None
    for question in work:
        if question.sheet_id != sheet_id or owed >= MOST_OWED:
            paid = min(owed, count - len(plan))
            plan, owed = plan + [None] * paid, owed - paid
        if len(plan) == count:
            break
        plan.append(question)
        sheet_id = question.sheet_id
        if random.random() < odds / ((1 + LONGEST_RUN) / 2):
            owed += random.randint(1, LONGEST_RUN)
    gold = _fresh_gold(member, stage, plan.count(None), last, category_id)
    if unpaid := plan.count(None) - len(gold):
        plan = [*work[: count - len(gold)], *[None] * len(gold)]
        owed = owed + unpaid if category_id else 0
        if owed >= MOST_OWED:
            # These galleries' categories have no gold, so the next gallery is one that is all gold.
            anyone = _fresh_gold(member, stage, 1)
            gold = _fresh_gold(member, stage, min(owed, count), None, anyone[0].category_id) if anyone else []
            plan, owed = [None] * len(gold) or list(work), 0
    if owed != before:
        member.gold_owed[stage.name] = owed
        member.save(update_fields=["gold_owed"])
    fresh = iter(gold)
    return [(question, Purpose.WORK) if question else (next(fresh), Purpose.CHECK) for question in plan]


def _fresh_gold(
    member: Member, stage: AnyStage, count: int, after: Question | None = None, category_id: int | None = None
) -> list[Question]:
    """Gold that the worker has never been given, from a random place in the pool or on from their last."""
    if not count:
        return []
    start = after.sheet.shuffle if after and after.state == Question.State.GOLD else random.random()
    trusted = route_of(member, stage).trusted
    # An image's variants share topics, and its first rows would always win, so choose among more.
    most = 3 * count + 16
    found = sql.fresh_gold(member, stage.name, category_id, trusted, (start, 2), most)
    if len({topic for _, topic, _ in found}) < count:
        found += sql.fresh_gold(member, stage.name, category_id, trusted, (0, start), most)
    place = {sheet_id: index for index, (_, _, sheet_id) in enumerate(found)}
    found.sort(key=lambda row: (place[row[2]], random.random()))
    return sql.questions_by_id(list(islice({topic: id for id, topic, _ in found}.values(), count)))


def attach_gold(questions: Sequence[Question]) -> None:
    """Load what the gold among these shows, in one statement."""
    prefetch_related_objects(
        [question for question in questions if question.state == Question.State.GOLD], "gold"
    )


def mark(stage: AnyStage, assignment: Assignment, answer: Message) -> Lesson:
    gold = assignment.question.gold
    solution, key = msgspec.convert(gold.solution, stage.answer_type), msgspec.convert(gold.key, Key)
    right = stage.mark(answer, msgspec.convert(gold.view, stage.view_type), solution, key)
    return Lesson(assignment.id, right, key.why, solution, key.sought)


def note_pass(member: Member, assignment: Assignment) -> None:
    """A worker has skipped or flagged gold."""
    if assignment.note:
        Gold.objects.filter(pk=assignment.question_id).update(flag=assignment.note)
    if assignment.purpose == Purpose.QUALIFYING:
        passed = member.assignments.filter(purpose=Purpose.QUALIFYING, state__in=["skipped", "flagged"])
        assignment.to_tally = passed.filter(question__stage=assignment.question.stage).count() >= FREE_SKIPS
