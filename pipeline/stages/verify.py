"""Stage 4: is this mask good enough?"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from annotation.errors import InputError
from annotation.models import Mask
from pipeline import sql
from pipeline.models import Answer, Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Message, Point, Stage, Vote
from pipeline.stages.masks import ShownMask, accept, shown
from pipeline.stages.pairs import advance
from pipeline.stages.voting import first_to

Reason = Literal["spill", "missing_part", "coarse", "merged", "wrong_object"]


class VerifyView(Message, tag="verify"):
    marked: Point
    mask: ShownMask


class VerifyAnswer(Message, tag="verify"):
    approve: bool
    reasons: Annotated[list[Reason], Meta(max_length=5, description="Why not, if the mask is rejected")] = []


class Verifying(Stage[VerifyAnswer]):
    name, title, number = "verify", "Verify masks", 4
    view_type, answer_type = VerifyView, VerifyAnswer
    thresholds = ("verify_approvals", "verify_rejections")
    cautious_outcome = "rejected"

    def show(self, project: Project, questions: Sequence[Question]) -> list[VerifyView]:
        return [
            VerifyView(Point(mask.instance.x, mask.instance.y), shown(mask)) for mask in _masks(questions)
        ]

    def check(self, project: Project, answers: Sequence[tuple[Question, VerifyAnswer]]) -> None:
        if any(answer.approve == bool(answer.reasons) for _, answer in answers):
            raise InputError("A rejection needs at least one reason, and an approval has none.")

    def decide(self, votes: Sequence[Vote[VerifyAnswer]], rules: Rules) -> str | AskMore:
        approvals = [vote.answer.approve for vote in votes]
        verdict = first_to(approvals, yes=rules.verify_approvals, no=rules.verify_rejections)
        return verdict if isinstance(verdict, AskMore) else "accepted" if verdict else "rejected"

    def most_answers(self, rules: Rules) -> int:
        return rules.verify_approvals and rules.verify_approvals + rules.verify_rejections - 1

    def follow(self, project: Project, decisions: Sequence[Decision[VerifyAnswer]]) -> list[Question]:
        accepted, rejected = [], []
        for decision, mask in zip(decisions, _masks([each.question for each in decisions]), strict=True):
            if decision.outcome == "accepted":
                accepted.append((mask, decision.question.sheet.image))
            else:
                mask.status = Mask.Status.REJECTED
                rejected.append(mask)
        sql.save(rejected)
        accept(accepted)
        return advance(project, (decision.question.pair_id for decision in decisions))


def _masks(questions: Sequence[Question]) -> list[Mask]:
    masks = Mask.objects.select_related("instance").in_bulk([question.mask_id for question in questions])
    return [masks[question.mask_id] for question in questions]


def reasons_against(sheet_ids: Collection[int], masks: Sequence[Mask]) -> dict[int, list[Reason]]:
    """Why each mask was rejected, the commonest reason first."""
    counts = defaultdict[int, Counter[Reason]](Counter)
    if masks:
        answers = Answer.objects.filter(
            question__sheet__in=sheet_ids, question__stage="verify", question__mask__in=masks, counted=True
        )
        for mask_id, content in answers.values_list("question__mask", "content"):
            counts[mask_id].update(content["reasons"])
    return {mask.id: [reason for reason, _ in counts[mask.id].most_common()] for mask in masks}
