"""Stage 6: is the category absent from this image? `pipeline.sampling` chooses what to ask."""

from collections.abc import Sequence

from annotation.models import Negative
from pipeline import sql
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.sampling import sample_soon
from pipeline.stages.base import AskMore, Decision, Message, Stage, Vote
from pipeline.stages.sightings import pairs_on
from pipeline.stages.voting import first_to


class NegativeView(Message, tag="negative"):
    pass


class NegativeAnswer(Message, tag="negative"):
    present: bool


class RulingOut(Stage[NegativeAnswer]):
    name, title, number = "negative", "Confirm absence", 6
    view_type, answer_type = NegativeView, NegativeAnswer
    thresholds = ("negative_votes",)
    cautious_outcome = "unknown"
    holds_image = False

    def show(self, project: Project, questions: Sequence[Question]) -> list[NegativeView]:
        return [NegativeView() for _ in questions]

    def decide(self, votes: Sequence[Vote[NegativeAnswer]], rules: Rules) -> str | AskMore:
        verdict = first_to([not vote.answer.present for vote in votes], yes=rules.negative_votes, no=1)
        return verdict if isinstance(verdict, AskMore) else "absent" if verdict else "present"

    def most_answers(self, rules: Rules) -> int:
        return rules.negative_votes

    def follow(self, project: Project, decisions: Sequence[Decision[NegativeAnswer]]) -> list[Question]:
        absent = [
            (d.question.sheet_id, d.question.category_id or 0) for d in decisions if d.outcome == "absent"
        ]
        # Sampling takes no locks, so it may have asked just as somebody spotted the category.
        spotted = pairs_on(sheet_id for sheet_id, _ in absent)
        sql.save([Negative(sheet_id=key[0], category_id=key[1]) for key in absent if key not in spotted])
        sample_soon(project)
        return []
