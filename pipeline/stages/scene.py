"""The amodal workflow's first stage: outline every region whole, name it, and order them all by depth."""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta

from annotation import geometry
from annotation.errors import InputError
from annotation.models import Mask, Sheet
from annotation.scenes import region_agreement
from pipeline.models import Project, Question
from pipeline.quality.tallies import DRAWING
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.drawn import (
    DrawnScene,
    Note,
    SceneAnswer,
    SceneRegion,
    check_scene,
    drawn_scenes,
    visible_masks,
)
from pipeline.stages.gold import GoldItem, Key, Trusted
from pipeline.stages.masks import ShownMask, all_shown, label_of
from pipeline.stages.messages import Message
from pipeline.stages.review import Reviewing
from pipeline.stages.scenes import SceneWork, advance_scenes, judge, load_scenes, notes_on_order
from pipeline.stages.votes import votes_on

# People who annotate one scene agree at about 0.72.
GOOD_AGREEMENT = 0.5


class SceneView(Message, tag="scene"):
    regions: Annotated[list[SceneRegion], Meta(description="What to start from, nearest first")] = []
    notes: Annotated[list[Note], Meta(description="Why the scene was returned")] = []
    fixed: Annotated[
        bool, Meta(description="Complete and order the regions, but add, remove and rename none")
    ] = False
    visible: Annotated[list[ShownMask], Meta(description="The masks that the regions' `source` names")] = []


class DrawingScenes(Stage[SceneView, SceneAnswer]):
    name, title = "scene", "Draw scenes"
    view_type, answer_type = SceneView, SceneAnswer
    thresholds = ()
    cautious_outcome = "abandoned"
    bar = DRAWING
    needs_vocabulary = searches_vocabulary = False

    def opening(self, sheet: Sheet, through: int, rules: Rules) -> list[Question]:
        if sheet.drafted and not sheet.imported:
            return [Question(stage="review", sheet=sheet, key="0", round=0)]
        return [Question(stage=self.name, sheet=sheet, key="1")]

    def show(self, project: Project, questions: Sequence[Question]) -> list[SceneView]:
        visible = visible_masks(questions)
        returned = {
            question.sheet_id for question in questions if question.round > 1 or question.sheet.drafted
        }
        all_drawn, works = drawn_scenes(returned), load_scenes(returned)
        reviews = votes_on(
            Reviewing(),
            [q for work in works.values() for q in work.questions.values() if q.stage == "review"],
        )
        views = []
        for question in questions:
            masks = visible[question.sheet_id]
            view = SceneView([_as_region(mask) for mask in masks], [], bool(masks), all_shown(masks))
            if drawn := all_drawn.get((question.sheet_id, question.round - 1)):
                work = works[question.sheet_id]
                review = work.question("review", str(drawn.id), question.round - 1)
                view.notes = [note for vote in reviews.get(review.id, []) for note in vote.answer.notes]
                view.notes += self._order_notes(work, drawn, question.round - 1, project.rules)
                # Its visible masks may have changed since, and then the scene starts afresh from them.
                if {region.source for region in drawn.regions} - {None} == set(map(label_of, masks)):
                    view.regions = drawn.regions
                else:
                    view.notes = []
            views.append(view)
        return views

    def _order_notes(self, work: SceneWork, drawn: DrawnScene, round: int, rules: Rules) -> list[Note]:
        disputed = judge(work, drawn, round, rules).disputed
        return notes_on_order(work, drawn, disputed) if disputed else []

    def check(self, project: Project, answers: Sequence[tuple[Question, SceneAnswer]]) -> None:
        visible = visible_masks([question for question, _ in answers])
        for question, answer in answers:
            check_scene(answer.regions, question.sheet.image.width, question.sheet.image.height)
            sources = [region.source for region in answer.regions]
            if (visible[question.sheet_id] or any(sources)) and (
                not sources or None in sources or len(set(sources)) < len(sources)
            ):
                raise InputError("Each region must complete a different one of the image's visible masks.")

    def decide(self, votes: Sequence[Vote[SceneAnswer]], rules: Rules) -> str | AskMore:
        return "drawn" if votes else AskMore(1)

    def most_answers(self, rules: Rules) -> int:
        return 1

    def vertices(self, answer: SceneAnswer) -> int | None:
        by_hand = [region for region in answer.regions if not region.assistance]
        rings = [ring for region in by_hand for part in region.parts for ring in part]
        return sum(map(len, rings)) // 2 // len(by_hand) if rings else None

    def is_assisted(self, answer: SceneAnswer) -> bool:
        return any(region.assistance for region in answer.regions)

    def follow(self, project: Project, decisions: Sequence[Decision[SceneAnswer]]) -> list[Question]:
        return advance_scenes(project, (decision.question.sheet_id for decision in decisions))

    def resume(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        return advance_scenes(project, sheet_ids)

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        if trusted.regions and not any(region.instance_id for region in trusted.regions):
            solution = SceneAnswer([SceneRegion.showing(region) for region in trusted.regions])
            yield GoldItem(
                "image", None, SceneView(), solution, Key(False, "This is how the scene was drawn.")
            )

    def mark(self, answer: SceneAnswer, view: SceneView, solution: SceneAnswer, key: Key) -> bool:
        drawn, true = ([region.whole(*key.size) for region in each.regions] for each in (answer, solution))
        return region_agreement(drawn, true, *key.size) >= GOOD_AGREEMENT


def _as_region(mask: Mask) -> SceneRegion:
    category = mask.instance.pair.category
    return SceneRegion(category.name, category.stuff, geometry.parts_of(mask.segmentation), label_of(mask))
