"""Stage 6: is the category absent from this image? `pipeline.sampling` chooses what to ask."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from django.db.models import Exists, OuterRef
from msgspec import Meta

from annotation.errors import InputError
from annotation.models import Negative
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.sampling import top_up_soon
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted
from pipeline.stages.messages import Message, Point, check_inside
from pipeline.stages.pairs import advance
from pipeline.stages.sightings import Sighting, follow_up, forget_points, note_sightings, pairs_on
from pipeline.stages.voting import first_to, outcome_of

PER_IMAGE_IN_GOLD = 4


class NegativeView(Message, tag="negative"):
    point_out: Annotated[bool, Meta(description="Whether to click the object, if it is present")] = False


class NegativeAnswer(Message, tag="negative"):
    present: bool
    at: Point | None = None


class RulingOut(Stage[NegativeView, NegativeAnswer]):
    name, title = "negative", "Confirm absence"
    view_type, answer_type = NegativeView, NegativeAnswer
    thresholds = ("negative_votes",)
    cautious_outcome = "unknown"
    holds_image = False
    in_galleries = True

    def show(self, project: Project, questions: Sequence[Question]) -> list[NegativeView]:
        return [NegativeView(project.rules.follow_finds) for _ in questions]

    def check(self, project: Project, answers: Sequence[tuple[Question, NegativeAnswer]]) -> None:
        for question, answer in answers:
            if answer.at and not answer.present:
                raise InputError("An answer cannot both say that the category is absent and point it out.")
            check_inside([answer.at] if answer.at else [], question.sheet.image)

    def decide(self, votes: Sequence[Vote[NegativeAnswer]], rules: Rules) -> str | AskMore:
        verdict = first_to([not vote.answer.present for vote in votes], yes=rules.negative_votes, no=1)
        return outcome_of(verdict, yes="absent", no="present")

    def most_answers(self, rules: Rules) -> int:
        return rules.negative_votes

    def is_easy(self, answer: NegativeAnswer) -> bool:
        return not answer.present

    def follow(self, project: Project, decisions: Sequence[Decision[NegativeAnswer]]) -> list[Question]:
        absent = [
            (d.question.sheet_id, d.question.category_id or 0) for d in decisions if d.outcome == "absent"
        ]
        # Sampling takes no locks, so it may have asked just as somebody spotted the category.
        spotted = pairs_on(sheet_id for sheet_id, _ in absent)
        sql.save([Negative(sheet_id=key[0], category_id=key[1]) for key in absent if key not in spotted])
        top_up_soon(project)
        if not project.rules.follow_finds:
            return []
        present = [
            (each.question, vote.answer.at)
            for each in decisions
            for vote in each.votes
            if vote.answer.present
        ]
        # With no click there is nothing to confirm, but the image is no longer known to lack the category.
        note_sightings(
            project, [Sighting(q.sheet_id, q.category_id or 0, Point(0, 0)) for q, at in present if not at]
        )
        return advance(
            project,
            follow_up(project, [Sighting(q.sheet_id, q.category_id or 0, at) for q, at in present if at]),
        )

    def forget(self, project: Project, answers: Sequence[tuple[Question, NegativeAnswer]]) -> None:
        forget_points(
            [(question, [answer.at or Point(0, 0)]) for question, answer in answers if answer.present]
        )

    def undo(self, project: Project, questions: Sequence[Question]) -> None:
        undone = Question.objects.filter(id__in=[question.id for question in questions])
        decided_it = Exists(undone.filter(sheet=OuterRef("sheet"), category=OuterRef("category")))
        Negative.objects.filter(decided_it, sheet__in={question.sheet_id for question in questions}).delete()
        spotted = pairs_on(question.sheet_id for question in questions)
        for question in questions:
            if (question.sheet_id, question.category_id) in spotted or (
                question.category and question.category.merged_into_id
            ):
                question.state = Question.State.WITHDRAWN

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        for category in trusted.decoys[:PER_IMAGE_IN_GOLD]:
            yield GoldItem(
                category, category, NegativeView(), NegativeAnswer(False), Key(True, "The photo has none.")
            )
        present = {
            each.category: each for each in sorted(trusted.fair(trusted.objects), key=lambda o: o.shape.area)
        }
        for category, largest in list(present.items())[:PER_IMAGE_IN_GOLD]:
            solution = NegativeAnswer(True, trusted.point_on(largest, random))
            yield GoldItem(
                category,
                category,
                NegativeView(),
                solution,
                Key(False, "Here is one.", [trusted.show(largest.shape)]),
            )

    def show_gold(self, project: Project, views: Sequence[NegativeView]) -> list[NegativeView]:
        return [NegativeView(project.rules.follow_finds) for _ in views]
