"""Stage 2: does the spotted object fit the category, and where is every instance of it?

Workers mark independently, or in turn: each then sees the points so far, and adds to them or disputes them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from annotation.errors import InputError
from annotation.models import Instance, Mask, Pair
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.quality.tallies import SEARCHING
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.clicks import Pass, merge_clicks, points_after
from pipeline.stages.gold import GoldItem, Key, Trusted, hits, some
from pipeline.stages.masks import ShownMask, shown
from pipeline.stages.messages import Message, Point, check_inside
from pipeline.stages.pairs import ONE_WITNESS, advance
from pipeline.stages.sightings import forget_points
from pipeline.stages.votes import votes_on

MOST_POINTS = 1000
MOST_IN_GOLD = 6
Points = Annotated[list[Point], Meta(max_length=MOST_POINTS)]


class MarkView(Message, tag="mark"):
    spotted: Point
    so_far: Annotated[
        list[Point] | None, Meta(description="The points to check. Null when marking is independent.")
    ] = None


class MarkAnswer(Message, tag="mark"):
    fits: bool
    points: Annotated[Points, Meta(description="Every instance, or only those that `so_far` lacks")] = []
    disputed: Annotated[
        Points | None, Meta(description="The wrong points of `so_far`. Null if that was.")
    ] = None


class Marking(Stage[MarkView, MarkAnswer]):
    name, title = "mark", "Mark instances"
    view_type, answer_type = MarkView, MarkAnswer
    thresholds = ("mark_workers", "mark_in_turn", "mark_unchanged", "mark_denials")
    cautious_outcome = "unknown"
    bar = SEARCHING

    def show(self, project: Project, questions: Sequence[Question]) -> list[MarkView]:
        votes = votes_on(self, questions)
        return [
            MarkView(spotted, _points(spotted, votes[q.id]) if _in_turn(votes[q.id], project.rules) else None)
            for q, spotted in zip(questions, _spotted(questions), strict=True)
        ]

    def check(self, project: Project, answers: Sequence[tuple[Question, MarkAnswer]]) -> None:
        for question, answer in answers:
            if answer.points and not answer.fits:
                raise InputError("An answer cannot both reject the category and mark instances of it.")
            check_inside(answer.points, question.sheet.image)

    def rules_for(self, question: Question, rules: Rules) -> Rules:
        """What one person saw and the others did not is mostly a slip, so one denial is enough."""
        return replace(rules, mark_denials=1) if question.round == ONE_WITNESS else rules

    def decide(self, votes: Sequence[Vote[MarkAnswer]], rules: Rules) -> str | AskMore:
        """A majority must confirm."""
        confirming = [vote.answer for vote in votes if vote.answer.fits]
        denials = len(votes) - len(confirming)
        workers = max(rules.mark_workers, len(votes))
        denials_to_refute = workers - workers // 2 - denials
        if denials_to_refute <= 0:
            return "refuted"
        if len(votes) == workers:
            return "confirmed"
        if not _in_turn(votes, rules):
            # Everyone is asked, because each may see instances that the others miss.
            return AskMore(min(workers - len(votes), denials_to_refute))
        if denials - len(confirming) >= rules.mark_denials:
            return "refuted"
        # A pass that saw an answer since revoked was over other points, so it vouches for nothing.
        unchanged = [
            vote.turn <= turn and vote.answer.disputed == [] and not vote.answer.points
            for turn, vote in enumerate(votes)
            if vote.answer.fits
        ]
        settled = (
            sum(unchanged[-rules.mark_unchanged :]) == rules.mark_unchanged and len(confirming) > denials
        )
        return "confirmed" if settled else AskMore(1)

    def most_answers(self, rules: Rules) -> int:
        return rules.mark_workers

    def is_in_turn(self, answer: MarkAnswer) -> bool:
        return answer.fits and answer.disputed is not None

    def denies_category(self, answer: MarkAnswer) -> bool:
        return not answer.fits

    def follow(self, project: Project, decisions: Sequence[Decision[MarkAnswer]]) -> list[Question]:
        confirmed = [decision for decision in decisions if decision.outcome == "confirmed"]
        questions = [decision.question for decision in confirmed]
        # After a merge, a reroute or a revocation, the pair may know some of these objects already.
        instances, masks = sql.instances_and_masks({question.pair_id for question in questions})
        known = {
            (i.pair_id, Point(i.x, i.y)) for i in instances.values() if i.status != Instance.Status.WITHDRAWN
        }
        outlined = defaultdict(list)
        for mask in (mask for mask in masks if mask.status == Mask.Status.ACCEPTED):
            outlined[instances[mask.instance_id].pair_id].append(shown(mask))
        sql.save(
            [
                Instance(pair_id=pair_id, x=point.x, y=point.y)
                for decision, spotted in zip(confirmed, _spotted(questions), strict=True)
                if (pair_id := decision.question.pair_id)
                for point in _points(spotted, decision.votes, final=True)
                if (pair_id, point) not in known and not any(hits(point, mask) for mask in outlined[pair_id])
            ]
        )
        return advance(project, (decision.question.pair_id for decision in decisions))

    def forget(self, project: Project, answers: Sequence[tuple[Question, MarkAnswer]]) -> None:
        forget_points([(question, answer.points) for question, answer in answers])

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        for category, objects in trusted.by_category.items():
            if len(objects) > MOST_IN_GOLD or not (fair := trusted.fair(objects)):
                continue
            first, *rest = random.sample(fair, len(fair))
            points = {
                each: trusted.point_on(each, random)
                for each in [first, *(o for o in objects if o is not first)]
            }
            complete = category in trusted.complete
            variants = [rest[: random.choice([1, len(rest)])]] if rest else []
            for hidden in [*variants, []] if complete else variants:
                yield GoldItem(
                    category,
                    category,
                    MarkView(
                        points[first],
                        points_after(
                            [p for each, p in points.items() if each not in hidden], [], final=False
                        ),
                    ),
                    MarkAnswer(True, list(points.values())),
                    Key(
                        not hidden,
                        "These are all the objects to mark.",
                        trusted.show_all(hidden),
                        others=trusted.show_all([each for each in fair if each not in hidden]),
                        complete=complete,
                    ),
                )
        for other, category in zip(
            some(trusted.fair(trusted.objects), 1, random), trusted.decoys, strict=False
        ):
            at = trusted.point_on(other, random)
            yield GoldItem(
                category,
                category,
                MarkView(at, [at]),
                MarkAnswer(False),
                Key(False, "The ringed object is something else."),
            )

    def show_gold(self, project: Project, views: Sequence[MarkView]) -> Sequence[MarkView]:
        return views if project.rules.mark_in_turn else [MarkView(view.spotted) for view in views]

    def mark(self, answer: MarkAnswer, view: MarkView, solution: MarkAnswer, key: Key) -> bool:
        if not (answer.fits and solution.fits):
            return answer.fits == solution.fits
        kept = [] if answer.disputed is None else [p for p in view.so_far or [] if p not in answer.disputed]
        surplus = len(kept) + len(answer.points) - len(solution.points)
        # One click too many is allowed for, since trusted annotations miss things too.
        if surplus > (1 if key.complete else len(solution.points) + 10):
            return False
        return _mostly_found(key.sought, answer.points) and _mostly_found(key.others, kept + answer.points)


def _mostly_found(objects: Sequence[ShownMask], points: Sequence[Point]) -> bool:
    found = sum(any(hits(point, mask) for point in points) for mask in objects)
    return found >= math.ceil(2 * len(objects) / 3)


def _in_turn(votes: Sequence[Vote[MarkAnswer]], rules: Rules) -> bool:
    """A question that began in turn goes on so, even if the rules change."""
    return rules.mark_in_turn or any(vote.answer.disputed is not None for vote in votes)


def _spotted(questions: Sequence[Question]) -> list[Point]:
    pairs = Pair.objects.in_bulk([question.pair_id for question in questions])
    return [Point(pair.x, pair.y) for pair in (pairs[question.pair_id] for question in questions)]


def _points(spotted: Point, votes: Sequence[Vote[MarkAnswer]], *, final: bool = False) -> list[Point]:
    answers = [vote.answer for vote in votes if vote.answer.fits]
    independent = [answer.points for answer in answers if answer.disputed is None]
    passes = [Pass(answer.points, answer.disputed) for answer in answers if answer.disputed is not None]
    return points_after(merge_clicks(independent) if independent else [spotted], passes, final=final)
