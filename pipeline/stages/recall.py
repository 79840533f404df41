"""Stage 5: does any instance of the category still lack a mask?"""

from collections.abc import Sequence

from annotation.models import Mask
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Message, Stage, Vote
from pipeline.stages.masks import ShownMask, all_shown, masks_by_pair
from pipeline.stages.pairs import advance
from pipeline.stages.voting import first_to


class RecallView(Message, tag="recall"):
    masks: list[ShownMask]


class RecallAnswer(Message, tag="recall"):
    complete: bool


class Recalling(Stage[RecallAnswer]):
    name, title, number = "recall", "Check for missed objects", 5
    view_type, answer_type = RecallView, RecallAnswer
    thresholds = ("recall_agreeing", "recall_dissenting")
    cautious_outcome = "not_exhaustive"

    def show(self, project: Project, questions: Sequence[Question]) -> list[RecallView]:
        masks = masks_by_pair((question.pair_id for question in questions), [Mask.Status.ACCEPTED])
        return [RecallView(all_shown(masks[question.pair_id])) for question in questions]

    def decide(self, votes: Sequence[Vote[RecallAnswer]], rules: Rules) -> str | AskMore:
        complete = [vote.answer.complete for vote in votes]
        verdict = first_to(complete, yes=rules.recall_agreeing, no=rules.recall_dissenting)
        return verdict if isinstance(verdict, AskMore) else "exhaustive" if verdict else "not_exhaustive"

    def most_answers(self, rules: Rules) -> int:
        return rules.recall_agreeing + rules.recall_dissenting - 1

    def follow(self, project: Project, decisions: Sequence[Decision[RecallAnswer]]) -> list[Question]:
        return advance(project, (decision.question.pair_id for decision in decisions))
