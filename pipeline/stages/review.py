"""The amodal workflow's second stage: accept a scene, or return it with notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Annotated

from msgspec import Meta

from annotation import geometry
from annotation.errors import InputError
from annotation.geometry.polygons import bridged_rings
from pipeline.gold.flaws import flawed
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.drawn import Note, SceneRegion, drawn_scenes, visible_masks
from pipeline.stages.gold import GoldItem, Key, Trusted
from pipeline.stages.masks import ShownMask, all_shown
from pipeline.stages.messages import Message
from pipeline.stages.scenes import advance_scenes
from pipeline.stages.voting import first_to, outcome_of

PLAINLY_WRONG_IOU = 0.5


class ReviewView(Message, tag="review"):
    regions: Annotated[list[SceneRegion], Meta(description="Nearest first")]
    visible: Annotated[list[ShownMask], Meta(description="If any, the scene was only to complete these")] = []


class ReviewAnswer(Message, tag="review"):
    accept: bool
    notes: Annotated[list[Note], Meta(max_length=50)] = []


class Reviewing(Stage[ReviewView, ReviewAnswer]):
    name, title = "review", "Review scenes"
    view_type, answer_type = ReviewView, ReviewAnswer
    thresholds = ("review_approvals",)
    cautious_outcome = "returned"
    judges = ("scene", "accepted")

    def is_used(self, rules: Rules) -> bool:
        return rules.verify_approvals > 0

    def show(self, project: Project, questions: Sequence[Question]) -> list[ReviewView]:
        all_drawn, visible = (
            drawn_scenes(question.sheet_id for question in questions),
            visible_masks(questions),
        )
        return [
            ReviewView(all_drawn[q.sheet_id, q.round].for_judges, all_shown(visible[q.sheet_id]))
            for q in questions
        ]

    def check(self, project: Project, answers: Sequence[tuple[Question, ReviewAnswer]]) -> None:
        if any(answer.accept == bool(answer.notes) for _, answer in answers):
            raise InputError("A returned scene needs at least one note, and an accepted one has none.")

    def decide(self, votes: Sequence[Vote[ReviewAnswer]], rules: Rules) -> str | AskMore:
        verdict = first_to([vote.answer.accept for vote in votes], yes=rules.review_approvals, no=1)
        return outcome_of(verdict, yes="accepted", no="returned")

    def most_answers(self, rules: Rules) -> int:
        return rules.review_approvals

    def is_easy(self, answer: ReviewAnswer) -> bool:
        return answer.accept

    def follow(self, project: Project, decisions: Sequence[Decision[ReviewAnswer]]) -> list[Question]:
        return advance_scenes(project, (decision.question.sheet_id for decision in decisions))

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        if not trusted.regions or any(region.instance_id for region in trusted.regions):
            return
        shown = [SceneRegion.showing(region) for region in trusted.regions]
        yield GoldItem(
            "image", None, ReviewView(shown), ReviewAnswer(True), Key(True, "This scene is good enough.")
        )
        shapes = [geometry.to_shapely(region.segmentation) for region in trusted.regions]
        largest = sorted(range(len(shapes)), key=lambda index: -shapes[index].area)[:3]
        index = random.choice(largest)
        bad, _ = flawed(shapes[index], [], trusted.frame, random, PLAINLY_WRONG_IOU)
        spoilt = SceneRegion.showing(replace(trusted.regions[index], segmentation=bridged_rings(bad)))
        why = "This region's outline was far off."
        yield GoldItem(
            "image",
            None,
            ReviewView([*shown[:index], spoilt, *shown[index + 1 :]]),
            ReviewAnswer(False, [Note(why, index)]),
            Key(False, why, [trusted.show(shapes[index])]),
        )
