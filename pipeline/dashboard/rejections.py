"""How often drawings are sent back, and why."""

from collections import Counter

from django.db.models import Count
from msgspec import Struct

from pipeline.dashboard.census import StageCensus
from pipeline.models import Answer, Project, Question
from pipeline.stages.base import AnyStage

MOST_NOTES = 12


class Round(Struct):
    """The drawings judged at one try. Round 0 is imported drafts."""

    round: int
    judged: int
    rejected: int


class ReasonCount(Struct):
    """How many votes against the drawings rejected in a round gave this reason."""

    round: int
    reason: str
    votes: int


class ReviewNote(Struct):
    round: int
    text: str


class Reasons(Struct):
    masks: list[ReasonCount]
    # Reviewers write their own, so these are the latest and not a count.
    scenes: list[ReviewNote]


def rounds_of(stage: AnyStage, census: StageCensus) -> list[Round]:
    if not stage.judges:
        return []
    rounds: dict[int, Round] = {}
    for each in census.decisions:
        totals = rounds.setdefault(each.round, Round(each.round, 0, 0))
        totals.judged += each.count
        totals.rejected += each.count * (each.outcome != stage.judges[1])
    return [rounds[number] for number in sorted(rounds)]


def count_reasons(project: Project) -> Reasons:
    """This reads answers, so it is a count of its own, which only those who want it order."""
    votes = Answer.objects.filter(
        question__project=project, question__state=Question.State.SETTLED, counted=True
    ).values_list("question__round", "content")
    counts = Counter[tuple[int, str]]()
    against_masks = votes.filter(question__stage="verify", question__outcome="rejected")
    for round, content, count in against_masks.annotate(Count("id")):
        counts.update({(round, reason): count for reason in content["reasons"]})
    against_scenes = votes.filter(question__stage="review", question__outcome="returned")
    latest = against_scenes.order_by("-question__settled_at")[:MOST_NOTES]
    notes = [ReviewNote(round, note["text"]) for round, content in latest for note in content["notes"]]
    return Reasons([ReasonCount(*key, count) for key, count in sorted(counts.items())], notes[:MOST_NOTES])
