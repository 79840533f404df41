"""Stage 5: does any instance of the category still lack a mask?"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta

from annotation.errors import InputError
from annotation.models import Mask
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted, some
from pipeline.stages.masks import ShownMask, all_shown, masks_by_pair
from pipeline.stages.messages import Message, Point, check_inside
from pipeline.stages.pairs import advance
from pipeline.stages.sightings import Sighting, follow_up, forget_points
from pipeline.stages.voting import by_weight, first_to, outcome_of

MOST_MISSING = 30


class RecallView(Message, tag="recall"):
    masks: list[ShownMask]
    point_out: Annotated[bool, Meta(description="Whether to click the objects that lack a mask")] = False


class RecallAnswer(Message, tag="recall"):
    complete: bool
    missing: Annotated[list[Point], Meta(max_length=MOST_MISSING)] = []


class Recalling(Stage[RecallView, RecallAnswer]):
    name, title = "recall", "Check for missed objects"
    view_type, answer_type = RecallView, RecallAnswer
    thresholds = (
        "recall_agreeing",
        "recall_dissenting",
        "weigh_votes",
        "recall_accept",
        "recall_reject",
        "recall_most",
    )
    cautious_outcome = "not_exhaustive"

    def show(self, project: Project, questions: Sequence[Question]) -> list[RecallView]:
        masks = masks_by_pair((question.pair_id for question in questions), [Mask.Status.ACCEPTED])
        return [RecallView(all_shown(masks[q.pair_id]), project.rules.follow_finds) for q in questions]

    def check(self, project: Project, answers: Sequence[tuple[Question, RecallAnswer]]) -> None:
        for question, answer in answers:
            if answer.complete and answer.missing:
                raise InputError("An answer cannot both say that nothing is missing and point something out.")
            check_inside(answer.missing, question.sheet.image)

    def decide(self, votes: Sequence[Vote[RecallAnswer]], rules: Rules) -> str | AskMore:
        if rules.weigh_votes:
            weights = [vote.weight for vote in votes]
            verdict = by_weight(
                weights, yes=rules.recall_accept, no=rules.recall_reject, most=rules.recall_most
            )
        else:
            complete = [vote.answer.complete for vote in votes]
            verdict = first_to(complete, yes=rules.recall_agreeing, no=rules.recall_dissenting)
        return outcome_of(verdict, yes="exhaustive", no="not_exhaustive")

    def most_answers(self, rules: Rules) -> int:
        return rules.recall_most if rules.weigh_votes else rules.recall_agreeing + rules.recall_dissenting - 1

    def is_easy(self, answer: RecallAnswer) -> bool:
        return answer.complete

    def follow(self, project: Project, decisions: Sequence[Decision[RecallAnswer]]) -> list[Question]:
        if project.rules.follow_finds:
            follow_up(project, self._finds([each for each in decisions if each.outcome == "not_exhaustive"]))
        return advance(project, (decision.question.pair_id for decision in decisions))

    def _finds(self, decisions: Sequence[Decision[RecallAnswer]]) -> list[Sighting]:
        """What the most thorough dissenter clicked, for pairs that have not been sent back before."""
        questions = [decision.question for decision in decisions]
        earlier = Question.objects.filter(
            sheet__in={question.sheet_id for question in questions},
            stage=self.name,
            state=Question.State.SETTLED,
            outcome="not_exhaustive",
        ).exclude(id__in=[question.id for question in questions])
        sent_back = set(earlier.values_list("pair", flat=True))
        return [
            Sighting(question.sheet_id, question.category_id or 0, point)
            for question, decision in zip(questions, decisions, strict=True)
            if question.pair_id not in sent_back
            for point in max((vote.answer.missing for vote in decision.votes), key=len, default=[])
        ]

    def forget(self, project: Project, answers: Sequence[tuple[Question, RecallAnswer]]) -> None:
        forget_points([(question, answer.missing) for question, answer in answers])

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        for category, objects in trusted.by_category.items():
            if category in trusted.complete:
                view = RecallView(trusted.show_all(objects))
                yield GoldItem(
                    category, category, view, RecallAnswer(True), Key(True, "Every one had a mask.")
                )
            # Real work never shows a pair with no mask at all.
            for missed in some(trusted.fair(objects), len(objects) > 1, random):
                yield GoldItem(
                    category,
                    category,
                    RecallView(trusted.show_all([each for each in objects if each is not missed])),
                    RecallAnswer(False, [trusted.point_on(missed, random)]),
                    Key(False, "This one had no mask.", [trusted.show(missed.shape)]),
                )

    def show_gold(self, project: Project, views: Sequence[RecallView]) -> list[RecallView]:
        return [RecallView(view.masks, project.rules.follow_finds) for view in views]
