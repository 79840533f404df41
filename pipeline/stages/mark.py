"""Stage 2: does the spotted object fit the category, and where is every instance of it?"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from annotation.errors import InputError
from annotation.models import Instance, Pair
from pipeline import sql
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Message, Point, Stage, Vote, check_inside
from pipeline.stages.clicks import merge_clicks
from pipeline.stages.pairs import advance

MOST_POINTS = 1000


class MarkView(Message, tag="mark"):
    spotted: Point


class MarkAnswer(Message, tag="mark"):
    fits: bool
    points: Annotated[list[Point], Meta(max_length=MOST_POINTS)] = []


class Marking(Stage[MarkAnswer]):
    name, title, number = "mark", "Mark instances", 2
    view_type, answer_type = MarkView, MarkAnswer
    thresholds = ("mark_workers",)
    cautious_outcome = "unknown"

    def show(self, project: Project, questions: Sequence[Question]) -> list[MarkView]:
        pairs = Pair.objects.in_bulk([question.pair_id for question in questions])
        return [MarkView(Point(pair.x, pair.y)) for pair in (pairs[q.pair_id] for q in questions)]

    def check(self, project: Project, answers: Sequence[tuple[Question, MarkAnswer]]) -> None:
        for question, answer in answers:
            if answer.points and not answer.fits:
                raise InputError("An answer cannot both reject the category and mark instances of it.")
            check_inside(answer.points, question.sheet.image)

    def decide(self, votes: Sequence[Vote[MarkAnswer]], rules: Rules) -> str | AskMore:
        """A majority must confirm.

        Everyone is asked even so, because each may see instances that others miss.
        """
        workers = max(rules.mark_workers, len(votes))
        denials_to_refute = workers - workers // 2 - sum(not vote.answer.fits for vote in votes)
        if denials_to_refute <= 0:
            return "refuted"
        return "confirmed" if len(votes) == workers else AskMore(min(workers - len(votes), denials_to_refute))

    def most_answers(self, rules: Rules) -> int:
        return rules.mark_workers

    def denies_category(self, answer: MarkAnswer) -> bool:
        return not answer.fits

    def follow(self, project: Project, decisions: Sequence[Decision[MarkAnswer]]) -> list[Question]:
        sql.save(
            [
                Instance(pair_id=decision.question.pair_id or 0, x=point.x, y=point.y)
                for decision in decisions
                if decision.outcome == "confirmed"
                for point in merge_clicks([vote.answer.points for vote in decision.votes])
            ]
        )
        return advance(project, (decision.question.pair_id for decision in decisions))
