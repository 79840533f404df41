"""What a worker did, and what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet, Sum

from annotation.models import Mask
from pipeline.gold.flaws import Reason
from pipeline.models import Answer, Member, Question
from pipeline.pay.ledger import post_answers
from pipeline.stages.verify import reasons_against

LATEST = 100
# Drawings that routing has not yet listed in a standing are looked for among this many answers.
SEARCHED = 500


@dataclass(frozen=True)
class OwnMask:
    answer: Answer
    mask: Mask
    reasons: list[Reason]


@dataclass(frozen=True)
class ReturnedScene:
    answer: Answer
    review: Question
    notes: list[str]


def work_done(member: Member) -> dict[str, tuple[int, float]]:
    """Per stage, their answers and active seconds. Gold, late and revoked answers are work too."""
    post_answers(member.project, Member.objects.filter(pk=member.pk))
    rows = member.hours.values_list("stage").annotate(Sum("answers"), Sum("seconds"))
    return {stage: (answers, seconds) for stage, answers, seconds in rows}


def latest_drawn(member: Member, stage: str) -> list[Answer]:
    """Their latest counted answers at a stage where they draw, newest first."""
    ids = set(member.answers.order_by("-id").values_list("id", flat=True)[:SEARCHED])
    ids.update(*member.standings.filter(stage=stage).values_list("latest_drawn", flat=True))
    return list(drawn(Answer.objects.filter(id__in=ids, question__stage=stage)).order_by("-id")[:LATEST])


def drawn(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """Those that made a mask or a scene. An answer to gold is never counted, so none is among them."""
    made = answers.filter(counted=True, question__outcome__in=["outlined", "drawn"])
    made = made.filter(content__result__kind="outline") | made.filter(question__stage="scene")
    return made.select_related("question__category", "question__sheet__image").defer("content")


def own_masks(member: Member) -> list[OwnMask]:
    return judged_masks(latest_drawn(member, "segment"))


def judged_masks(answers: Sequence[Answer]) -> list[OwnMask]:
    """The masks of these answers that have a verdict.

    Were waiting masks listed too, one that is missing from the list could only be gold.
    """
    masks = Mask.objects.filter(
        instance__in=[answer.question.instance_id for answer in answers], kind=Mask.Kind.VISIBLE
    )
    by_round = {(mask.instance_id, mask.round): mask for mask in masks.exclude(status=Mask.Status.PENDING)}
    rejected = [mask for mask in by_round.values() if mask.status == Mask.Status.REJECTED]
    reasons = reasons_against({answer.question.sheet_id for answer in answers}, rejected)
    return [
        OwnMask(answer, mask, reasons.get(mask.id, []))
        for answer in answers
        if (mask := by_round.get((answer.question.instance_id or 0, answer.question.round)))
    ]


def returned_scenes(answers: Sequence[Answer]) -> list[ReturnedScene]:
    """The scenes of these answers that review sent back."""
    reviews = Question.objects.filter(
        sheet__in={answer.question.sheet_id for answer in answers},
        stage="review",
        key__in=[str(answer.id) for answer in answers],
        outcome="returned",
    )
    by_answer = {int(review.key): review for review in reviews.prefetch_related("answers")}
    return [
        ReturnedScene(
            answer,
            review,
            [note["text"] for vote in review.answers.all() if vote.counted for note in vote.content["notes"]],
        )
        for answer in answers
        if (review := by_answer.get(answer.id))
    ]
