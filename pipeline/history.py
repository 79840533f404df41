"""What became of a worker's own work."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from annotation.models import Mask
from pipeline.flaws import Reason
from pipeline.models import Member
from pipeline.stages.verify import reasons_against


@dataclass(frozen=True)
class OwnMask:
    assignment: UUID
    category: str
    drawn_at: datetime
    mask: Mask
    reasons: list[Reason]


def own_masks(member: Member, most: int = 12) -> list[OwnMask]:
    """The masks that they drew last, newest first."""
    outlines = member.answers.filter(counted=True, question__stage="segment", content__result__kind="outline")
    answers = list(outlines.select_related("question__category").defer("content").order_by("-id")[:most])
    masks = Mask.objects.filter(instance__in=[answer.question.instance_id for answer in answers])
    by_round = {(mask.instance_id, mask.round): mask for mask in masks}
    rejected = [mask for mask in by_round.values() if mask.status == Mask.Status.REJECTED]
    reasons = reasons_against({answer.question.sheet_id for answer in answers}, rejected)
    return [
        OwnMask(answer.assignment_id, category.name, answer.created_at, mask, reasons.get(mask.id, []))
        for answer in answers
        if (mask := by_round.get((answer.question.instance_id or 0, answer.question.round)))
        and (category := answer.question.category)
    ]
