"""Stage 3: outline the marked object, or say why it should have no outline."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from annotation import geometry
from annotation.errors import InputError
from annotation.models import Instance, Mask, Pair
from pipeline.database import sql
from pipeline.gold.flaws import Reason, flawed
from pipeline.models import Project, Question
from pipeline.quality.tallies import DRAWING
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted, TrustedObject, some
from pipeline.stages.masks import (
    ShownMask,
    accept,
    all_shown,
    ask_again_if_named,
    label_of,
    masks_by_pair,
    reopen_instances,
    shown,
)
from pipeline.stages.messages import Box, Message, Point
from pipeline.stages.outlines import Outline, Result, is_good, mask_of, note_mended, shape_of
from pipeline.stages.pairs import advance, verify_question
from pipeline.stages.sightings import Sighting, current_categories, follow_up
from pipeline.stages.verify import reasons_against


class Rejection(Struct):
    mask: ShownMask
    reasons: list[Reason]


class SegmentView(Message, tag="segment"):
    marked: Point
    # The masks of the category's other objects in this image, accepted or waiting for verification.
    others: list[ShownMask]
    rejected: Rejection | None
    box: Annotated[
        Box | None, Meta(description="Around the object, if it was boxed. `marked` is then only its centre.")
    ] = None


class AlreadyOutlined(Result, tag="already_outlined"):
    mask: Annotated[str, Meta(max_length=20, description="The label of the mask that covers the object")]


class WrongCategory(Result, tag="wrong_category"):
    category: Annotated[int, Meta(ge=1, le=2**53, description="The right category, if any")] | None = None


class TooSmall(Result, tag="too_small"):
    pass


class SegmentAnswer(Message, tag="segment"):
    result: Outline | AlreadyOutlined | WrongCategory | TooSmall


OBJECTIONS = {AlreadyOutlined: "duplicate", WrongCategory: "wrong_category", TooSmall: "too_small"}
INSTANCE_AFTER = {
    "duplicate": Instance.Status.DUPLICATE,
    "wrong_category": Instance.Status.DROPPED,
    "too_small": Instance.Status.DROPPED,
    "failed": Instance.Status.FAILED,
}

PER_IMAGE_IN_GOLD = 8


class Segmenting(Stage[SegmentView, SegmentAnswer]):
    name, title = "segment", "Outline objects"
    view_type, answer_type = SegmentView, SegmentAnswer
    thresholds = ("objections",)
    cautious_outcome = "failed"
    author_as_last_resort = True
    bar = DRAWING

    def show(self, project: Project, questions: Sequence[Question]) -> list[SegmentView]:
        instances, masks = sql.instances_and_masks({question.pair_id for question in questions})
        standing = [mask for mask in masks if mask.status in (Mask.Status.ACCEPTED, Mask.Status.PENDING)]
        asked = {question.instance_id for question in questions}
        rejected = {
            m.instance_id: m for m in masks if m.status == Mask.Status.REJECTED and m.instance_id in asked
        }
        reasons = reasons_against({question.sheet_id for question in questions}, list(rejected.values()))
        views = []
        for question in questions:
            instance = instances[question.instance_id]
            last_try = rejected.get(instance.id)
            views.append(
                SegmentView(
                    marked=Point(instance.x, instance.y),
                    others=all_shown(
                        m for m in standing if instances[m.instance_id].pair_id == instance.pair_id
                    ),
                    rejected=Rejection(shown(last_try), reasons[last_try.id]) if last_try else None,
                    box=instance.box,
                )
            )
        return views

    def check(self, project: Project, answers: Sequence[tuple[Question, SegmentAnswer]]) -> None:
        results = [(question, answer.result) for question, answer in answers]
        if named := {r.category for _, r in results if isinstance(r, WrongCategory) and r.category}:
            current_categories(project, named)
        # Any status will do: the named mask may have been rejected since it was shown.
        repeats = [question.pair_id for question, result in results if isinstance(result, AlreadyOutlined)]
        masks = masks_by_pair(repeats, Mask.Status.values) if repeats else {}
        for question, result in results:
            match result:
                case Outline():
                    if max(shape_of(question, result).bbox[2:]) < project.smallest_object:
                        raise InputError(
                            f"This project outlines nothing under {project.smallest_object} pixels across. "
                            "Answer “too small” instead."
                        )
                case AlreadyOutlined() if result.mask not in _labels(question, masks[question.pair_id]):
                    raise InputError("The mask that this answer names is not one of those shown.")
                case TooSmall() if not project.smallest_object:
                    raise InputError("This project has no smallest size: every object needs an outline.")

    def decide(self, votes: Sequence[Vote[SegmentAnswer]], rules: Rules) -> str | AskMore:
        """One outline is enough, since it is verified next. Dropping an object takes agreement on why."""
        kinds = Counter[type](type(vote.answer.result) for vote in votes)
        if kinds[Outline]:
            return "outlined"
        for kind, outcome in OBJECTIONS.items():
            if kinds[kind] >= rules.objections:
                return outcome
        return self.cautious_outcome if len(votes) >= self.most_answers(rules) else AskMore(1)

    def most_answers(self, rules: Rules) -> int:
        return 2 * rules.objections - 1

    def denies_category(self, answer: SegmentAnswer) -> bool:
        return isinstance(answer.result, WrongCategory)

    def vertices(self, answer: SegmentAnswer) -> int | None:
        if not isinstance(answer.result, Outline) or answer.result.assistance:
            return None
        return sum(len(ring) for part in answer.result.parts for ring in part) // 2

    def is_assisted(self, answer: SegmentAnswer) -> bool:
        return isinstance(answer.result, Outline) and bool(answer.result.assistance)

    def is_confined(self, answer: SegmentAnswer, rules: Rules) -> bool:
        return isinstance(answer.result, Outline) and rules.verify_approvals > 0

    def follow(self, project: Project, decisions: Sequence[Decision[SegmentAnswer]]) -> list[Question]:
        drawn = [(each.question, *_mask_from(each)) for each in decisions if each.outcome == "outlined"]
        note_mended([mask for _, mask, _ in drawn])
        sql.save([mask for _, mask, _ in drawn])
        pair_ids = self._close(project, [each for each in decisions if each.outcome != "outlined"])
        if project.rules.verify_approvals:
            checks = [verify_question(question, mask, author_id) for question, mask, author_id in drawn]
            return checks + advance(project, pair_ids)
        instances = Instance.objects.in_bulk([mask.instance_id for _, mask, _ in drawn])
        for _, mask, _ in drawn:
            mask.instance = instances[mask.instance_id]
        accept([(mask, question.sheet.image) for question, mask, _ in drawn])
        return advance(project, pair_ids + [instance.pair_id for instance in instances.values()])

    def _close(self, project: Project, decisions: Sequence[Decision[SegmentAnswer]]) -> list[int]:
        """End the objects that get no outline, and reroute those of another category. Return the pairs."""
        if not decisions:
            return []
        instances = Instance.objects.in_bulk([decision.question.instance_id for decision in decisions])
        sightings = []
        for decision in decisions:
            instance = instances[decision.question.instance_id]
            instance.status = INSTANCE_AFTER[decision.outcome]
            if decision.outcome == "wrong_category" and (category_id := _category_named(decision.votes)):
                sightings.append(
                    Sighting(decision.question.sheet_id, category_id, Point(instance.x, instance.y))
                )
        sql.save(list(instances.values()))
        return follow_up(project, sightings) + [instance.pair_id for instance in instances.values()]

    def undo(self, project: Project, questions: Sequence[Question]) -> None:
        rounds = {(question.instance_id, question.round) for question in questions}
        instance_ids = [question.instance_id for question in questions if question.instance_id]
        masks = [
            mask
            for mask in Mask.objects.filter(instance__in=instance_ids)
            if (mask.instance_id, mask.round) in rounds
        ]
        # A rejected mask was not the last word on its object.
        overtaken = {
            (m.instance_id, m.round)
            for m in masks
            if m.status in (Mask.Status.REJECTED, Mask.Status.WITHDRAWN)
        }
        for mask in masks:
            mask.status = Mask.Status.WITHDRAWN
        sql.save(masks)
        reopen_instances([id for id, _ in rounds - overtaken if id], also_failed=instance_ids)
        ask_again_if_named({question.sheet_id for question in questions}, masks)

    def resume(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        return advance(project, Pair.objects.filter(sheet__in=sheet_ids).values_list("id", flat=True))

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        for target in some(trusted.fair(trusted.objects), PER_IMAGE_IN_GOLD, random):
            yield _gold_for(target, trusted, random)

    def mark(self, answer: SegmentAnswer, view: SegmentView, solution: SegmentAnswer, key: Key) -> bool:
        if not isinstance(answer.result, Outline) or not isinstance(solution.result, Outline):
            return type(answer.result) is type(solution.result)
        return is_good(answer.result, key.sought[0])


def _labels(question: Question, masks: Sequence[Mask]) -> list[str]:
    if question.state == Question.State.GOLD:
        return [mask["label"] for mask in question.gold.view["others"]]
    return [label_of(mask) for mask in masks]


def _mask_from(decision: Decision[SegmentAnswer]) -> tuple[Mask, int]:
    """The mask, and who drew it."""
    outline, author_id = next(
        (vote.answer.result, vote.member_id)
        for vote in decision.votes
        if isinstance(vote.answer.result, Outline)
    )
    return mask_of(decision.question, outline), author_id


def _category_named(votes: Sequence[Vote[SegmentAnswer]]) -> int | None:
    results = (vote.answer.result for vote in votes)
    named = Counter(
        result.category for result in results if isinstance(result, WrongCategory) and result.category
    )
    return named.most_common(1)[0][0] if named else None


def _gold_for(target: TrustedObject, trusted: Trusted, random: Random) -> GoldItem:
    """Mostly a task to outline it, and now and then one whose right answer is an objection."""
    at, true, category = trusted.point_on(target, random), trusted.show(target.shape), target.category
    kin = [each for each in trusted.by_category[category] if each is not target]
    done = some(kin, random.randint(0, len(kin)), random)
    rejected = None
    at, box = trusted.as_marked(at, true, random)
    if random.random() < 0.2:
        bad, reason = flawed(target.shape, [each.shape for each in kin], trusted.frame, random)
        rejected = Rejection(trusted.show(bad), [reason])
    chance = random.random()
    if chance < 0.1:
        view = SegmentView(at, trusted.show_all([*done, target]), None, box)
        key = Key(True, "This object already had a mask.", [true])
        return GoldItem(target, category, view, SegmentAnswer(AlreadyOutlined(true.label)), key)
    if chance < 0.2 and trusted.decoys:
        view, key = SegmentView(at, [], None), Key(True, "The marked object is something else.")
        return GoldItem(target, trusted.decoys[-1], view, SegmentAnswer(WrongCategory(category)), key)
    view = SegmentView(at, trusted.show_all(done), rejected, box)
    solution = SegmentAnswer(Outline(geometry.parts_of(true.rings)))
    key = Key(False, "This is the true outline.", [true])
    return GoldItem(target, category, view, solution, key, contested=rejected is not None)
