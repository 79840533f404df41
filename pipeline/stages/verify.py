"""Stage 4: is this mask good enough?"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from annotation.errors import InputError
from annotation.models import Instance, Mask
from pipeline.database import sql
from pipeline.gold.flaws import PLAINLY_BAD_IOU, Reason, flawed
from pipeline.models import Answer, Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted, some
from pipeline.stages.masks import ShownMask, accept, reopen_instances, shown
from pipeline.stages.messages import Box, Message, Point
from pipeline.stages.pairs import advance
from pipeline.stages.voting import by_weight, first_to, outcome_of

PER_IMAGE_IN_GOLD = 10
WHY = {
    "spill": "The mask spills over the object's true outline, shown here.",
    "missing_part": "The mask misses a part of the object, whose true outline is shown here.",
    "coarse": "The mask is too coarse. The true outline is shown here.",
    "merged": "The mask covers two objects. The ringed one's true outline is shown here.",
}


class VerifyView(Message, tag="verify"):
    marked: Point
    mask: ShownMask
    box: Annotated[Box | None, Meta(description="Around the object, if it was boxed")] = None


class VerifyAnswer(Message, tag="verify"):
    approve: bool
    reasons: Annotated[list[Reason], Meta(max_length=5, description="Why not, if the mask is rejected")] = []


class Verifying(Stage[VerifyView, VerifyAnswer]):
    name, title = "verify", "Verify masks"
    view_type, answer_type = VerifyView, VerifyAnswer
    thresholds = (
        "verify_approvals",
        "verify_rejections",
        "weigh_votes",
        "verify_accept",
        "verify_reject",
        "verify_most",
    )
    cautious_outcome = "rejected"
    judges = ("segment", "accepted")
    in_galleries = True

    def is_used(self, rules: Rules) -> bool:
        return rules.verify_approvals > 0

    def show(self, project: Project, questions: Sequence[Question]) -> list[VerifyView]:
        return [
            VerifyView(Point(mask.instance.x, mask.instance.y), shown(mask), mask.instance.box)
            for mask in sql.masks_of(questions)
        ]

    def check(self, project: Project, answers: Sequence[tuple[Question, VerifyAnswer]]) -> None:
        if any(answer.approve == bool(answer.reasons) for _, answer in answers):
            raise InputError("A rejection needs at least one reason, and an approval has none.")

    def rules_for(self, question: Question, rules: Rules) -> Rules:
        """Nobody here drew a draft, so somebody judges it even where verification is off."""
        if question.round == 0 and not self.is_used(rules):
            return replace(rules, verify_approvals=1, verify_rejections=1, weigh_votes=False)
        return rules

    def decide(self, votes: Sequence[Vote[VerifyAnswer]], rules: Rules) -> str | AskMore:
        if rules.weigh_votes and rules.verify_approvals:
            weights = [vote.weight for vote in votes]
            verdict = by_weight(
                weights, yes=rules.verify_accept, no=rules.verify_reject, most=rules.verify_most
            )
        else:
            approvals = [vote.answer.approve for vote in votes]
            verdict = first_to(approvals, yes=rules.verify_approvals, no=rules.verify_rejections)
        return outcome_of(verdict, yes="accepted", no="rejected")

    def most_answers(self, rules: Rules) -> int:
        counted = rules.verify_approvals + rules.verify_rejections - 1
        return rules.verify_approvals and (rules.verify_most if rules.weigh_votes else counted)

    def is_easy(self, answer: VerifyAnswer) -> bool:
        return answer.approve

    def follow(self, project: Project, decisions: Sequence[Decision[VerifyAnswer]]) -> list[Question]:
        accepted, rejected = [], []
        for decision, mask in zip(
            decisions, sql.masks_of([each.question for each in decisions]), strict=True
        ):
            if decision.outcome == "accepted":
                accepted.append((mask, decision.question.sheet.image))
            else:
                mask.status = Mask.Status.REJECTED
                rejected.append(mask)
        sql.save(rejected)
        accept(accepted)
        return advance(project, (decision.question.pair_id for decision in decisions))

    def undo(self, project: Project, questions: Sequence[Question]) -> None:
        masks = sql.masks_of(questions)
        latest = {
            m.instance_id: m.id
            for m in Mask.objects.filter(instance__in={m.instance_id for m in masks}, kind=Mask.Kind.VISIBLE)
            .only("instance")
            .order_by("id")
        }
        for question, mask in zip(questions, masks, strict=True):
            objected_to = mask.status == Mask.Status.REJECTED and mask.instance.status in (
                Instance.Status.DROPPED,
                Instance.Status.DUPLICATE,
            )
            if latest[mask.instance_id] != mask.id or objected_to or mask.status == Mask.Status.WITHDRAWN:
                # Later work has overtaken this mask, whatever a new vote would say of it.
                question.state, mask.status = Question.State.WITHDRAWN, Mask.Status.WITHDRAWN
            else:
                mask.status = Mask.Status.PENDING
        sql.save(masks)
        reopen_instances(
            [mask.instance_id for mask in masks if mask.status == Mask.Status.PENDING],
            also_failed=[mask.instance_id for mask in masks],
        )

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        for target in some(trusted.fair(trusted.objects), PER_IMAGE_IN_GOLD, random):
            at, true = trusted.point_on(target, random), trusted.show(target.shape)
            at, box = trusted.as_marked(at, true, random)
            yield GoldItem(
                target,
                target.category,
                VerifyView(at, true, box),
                VerifyAnswer(True),
                Key(True, "This mask is good enough."),
            )
            neighbours = [each.shape for each in trusted.objects if each is not target]
            bad, reason = flawed(target.shape, neighbours, trusted.frame, random, PLAINLY_BAD_IOU)
            yield GoldItem(
                target,
                target.category,
                VerifyView(at, trusted.show(bad), box),
                VerifyAnswer(False, [reason]),
                Key(False, WHY[reason], [true]),
            )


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
