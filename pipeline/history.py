"""What a worker did, and what became of it."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Sum

from annotation.models import Image, Mask
from pipeline.flaws import Reason
from pipeline.models import Member
from pipeline.stages.verify import reasons_against

LATEST = 100


@dataclass(frozen=True)
class OwnMask:
    assignment: UUID
    category: str
    drawn_at: datetime
    image: Image
    mask: Mask
    reasons: list[Reason]


def work_done(member: Member) -> dict[str, tuple[int, float]]:
    """Per stage, their answers and active seconds. Gold, late and revoked answers are work too."""
    rows = member.answers.values_list("question__stage").annotate(Count("id"), Sum("seconds"))
    return {stage: (answers, seconds) for stage, answers, seconds in rows}


def own_masks(member: Member) -> list[OwnMask]:
    """Those of their latest masks that have a verdict, newest first.

    Were waiting masks listed too, one that is missing from the list could only be gold.
    """
    outlines = member.answers.filter(counted=True, question__stage="segment", content__result__kind="outline")
    answers = list(
        outlines.select_related("question__category", "question__sheet__image")
        .defer("content")
        .order_by("-id")[:LATEST]
    )
    masks = Mask.objects.filter(instance__in=[answer.question.instance_id for answer in answers])
    by_round = {(mask.instance_id, mask.round): mask for mask in masks.exclude(status=Mask.Status.PENDING)}
    rejected = [mask for mask in by_round.values() if mask.status == Mask.Status.REJECTED]
    reasons = reasons_against({answer.question.sheet_id for answer in answers}, rejected)
    return [
        OwnMask(
            answer.assignment_id,
            category.name,
            answer.created_at,
            answer.question.sheet.image,
            mask,
            reasons.get(mask.id, []),
        )
        for answer in answers
        if (mask := by_round.get((answer.question.instance_id or 0, answer.question.round)))
        and (category := answer.question.category)
    ]
