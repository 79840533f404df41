"""One simulated worker. They see what a task shows, and the truth about its photo in place of eyes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import shapely
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.geometry.polygons import bridged_rings
from annotation.measures import overlap
from pipeline.engine.messages import Submission, Task
from pipeline.gold.flaws import GOOD_IOU, Reason, flawed, unsteady
from pipeline.planning import SPOTTING_RUN_SECONDS
from pipeline.rules import Rules
from pipeline.simulation import crowds, scenes
from pipeline.simulation.crowds import Skill
from pipeline.simulation.sight import masks_by_object, objects_at, objects_meant, without_mask
from pipeline.simulation.truth import Scene, TrueObject
from pipeline.stages.box import BoxView
from pipeline.stages.gold import near_middle
from pipeline.stages.look import MOST_MISSED, LookAnswer, LookView
from pipeline.stages.mark import MarkAnswer, MarkView
from pipeline.stages.messages import Message, Point, Spot
from pipeline.stages.negative import NegativeAnswer, NegativeView
from pipeline.stages.order import OrderView
from pipeline.stages.outlines import Outline
from pipeline.stages.recall import MOST_MISSING, RecallAnswer, RecallView
from pipeline.stages.review import ReviewView
from pipeline.stages.scene import SceneView
from pipeline.stages.segment import AlreadyOutlined, SegmentAnswer, SegmentView, WrongCategory
from pipeline.stages.spot import SpotAnswer, SpotView
from pipeline.stages.verify import VerifyAnswer, VerifyView

Timed = tuple[Message, float]


@dataclass
class Worker:
    user_id: int
    skill: Skill
    random: Random
    # Decides which items are hard. The whole crowd shares it.
    seed: int
    vocabulary: Sequence[int]
    rules: Rules

    def answer(self, task: Task, scene: Scene) -> Submission:
        category = task.category.id if task.category else 0
        match task.view:
            case SpotView() as view:
                answer, seconds = self.spot(view, scene)
            case MarkView() as view:
                answer, seconds = self.mark(view, scene, category)
            case SegmentView() as view:
                answer, seconds = self.segment(view, scene, category)
            case VerifyView() as view:
                answer, seconds = self.verify(view, scene, category)
            case RecallView() as view:
                answer, seconds = self.recall(view, scene, category)
            case NegativeView() as view:
                answer, seconds = self.negative(view, scene, category)
            case LookView() as view:
                answer, seconds = self.look(view, scene)
            case BoxView():
                answer, seconds = scenes.box(self, scene)
            case SceneView() as view:
                answer, seconds = scenes.draw_scene(self, view, scene)
            case ReviewView() as view:
                answer, seconds = scenes.review(self, view, scene)
            case OrderView() as view:
                answer, seconds = scenes.order(self, view, scene)
        return Submission(task.assignment, answer, seconds)

    def spot(self, view: SpotView, scene: Scene) -> Timed:
        known = {spot.category for spot in view.spotted}
        spots = [
            Spot(category, self._click(self.random.choice(seen), scene, category))
            for category, objects in scene.objects.items()
            if category not in known and (seen := self.noticed(objects, scene))
        ]
        if self.slips():
            spots.append(Spot(self.random.choice(self.vocabulary), self._anywhere(scene)))
        return SpotAnswer(spots), SPOTTING_RUN_SECONDS / self.rules.spot_workers

    def mark(self, view: MarkView, scene: Scene, category: int) -> Timed:
        spotted = objects_at(view.spotted, scene.objects.get(category, []))
        if not self.vote(bool(spotted), "fits", scene, self.vocabulary.index(category)):
            return MarkAnswer(fits=False), crowds.MARKING_SECONDS
        if view.so_far is not None:
            return self._mark_in_turn(view.so_far, scene, category)
        # The screen starts with the spotted point marked.
        given = [each for each in spotted if not each.crowd][:1]
        points = [view.spotted] if given or not spotted else []
        others = [each for each in scene.ordinary(category) if each not in given]
        points += [self._click(each, scene, category) for each in self.noticed(others, scene)]
        if self.slips():
            points.append(self._anywhere(scene))
        return MarkAnswer(True, points), crowds.MARKING_SECONDS + crowds.CLICK_SECONDS * len(points)

    def _mark_in_turn(self, so_far: Sequence[Point], scene: Scene, category: int) -> Timed:
        covered, disputed = set(), []
        for point in so_far:
            meant = next(
                (each for each in objects_at(point, scene.ordinary(category)) if each not in covered), None
            )
            if meant:
                covered.add(meant)
            # As at stage 3: turning down a real object means failing to make it out.
            stays = self.noticed([meant], scene) if meant else self.vote(False, "dispute", scene, point)
            if not stays:
                disputed.append(point)
        unmarked = [each for each in scene.ordinary(category) if each not in covered]
        added = [
            self._click(each, scene, category)
            for each in self.noticed(unmarked, scene, crowds.OVERLOOKED_IN_TURN)
        ]
        if self.slips():
            added.append(self._anywhere(scene))
        clicks = crowds.CLICK_SECONDS * (len(added) + len(disputed))
        seconds = crowds.MARKING_SECONDS + clicks + crowds.REVIEW_POINT_SECONDS * len(so_far)
        return MarkAnswer(True, added, disputed), seconds

    def segment(self, view: SegmentView, scene: Scene, category: int) -> Timed:
        here = objects_meant(view, scene.ordinary(category))
        item = here[0].id if here else view.marked
        # Turning down a real object means failing to make it out. Turning down a false one is a judgement.
        confirmed = self.noticed(here[:1], scene) if here else self.vote(False, "confirm", scene, item)
        if not confirmed:
            return SegmentAnswer(WrongCategory()), crowds.VOTE_SECONDS
        if not here:
            size = self.random.uniform(0.02, 0.08) * min(scene.width, scene.height) + 2
            return self._outline(shapely.Point(view.marked.x, view.marked.y).buffer(size, quad_segs=3))
        target = here[0]
        repeated = masks_by_object(view.others, scene, category).get(target)
        if repeated and self.vote(True, "repeat", scene, item):
            return SegmentAnswer(AlreadyOutlined(repeated.label)), crowds.VOTE_SECONDS
        if self.skill.draws_well == 1:
            return self._outline(target.shape)
        if self.succeeds(self.skill.draws_well, "draw", scene, item):
            return self._outline(unsteady(target.shape, self.random))
        neighbours = [each.shape for each in scene.ordinary(category) if each is not target]
        return self._outline(flawed(target.shape, neighbours, scene.frame, self.random)[0])

    def verify(self, view: VerifyView, scene: Scene, category: int) -> Timed:
        drawn = geometry.to_shapely(view.mask.rings)
        target = next(iter(objects_meant(view, scene.ordinary(category))), None)
        good = target is not None and overlap(drawn, target.shape) >= GOOD_IOU
        if self.vote(good, "verify", scene, view.mask.label):
            return VerifyAnswer(True), crowds.VOTE_SECONDS
        reason: Reason = (
            "wrong_object" if not target else "spill" if drawn.area > target.shape.area else "missing_part"
        )
        return VerifyAnswer(False, [reason]), crowds.VOTE_SECONDS

    def recall(self, view: RecallView, scene: Scene, category: int) -> Timed:
        bare = without_mask(view.masks, scene, category)
        complete = self.vote(
            not bare and scene.can_be_complete(category), "recall", scene, self.vocabulary.index(category)
        )
        if complete or not view.point_out:
            return RecallAnswer(complete), crowds.RECALL_SECONDS
        missing = self._point_out(self.noticed(bare, scene) or bare[:1], scene, category)[:MOST_MISSING]
        return RecallAnswer(False, missing), crowds.RECALL_SECONDS + crowds.CLICK_SECONDS * len(missing)

    def negative(self, view: NegativeView, scene: Scene, category: int) -> Timed:
        there = category in scene.objects or category in scene.not_exhaustive
        present = self.vote(there, "present", scene, self.vocabulary.index(category))
        if not present or not view.point_out:
            return NegativeAnswer(present), crowds.VOTE_SECONDS
        clicks = self._point_out(scene.objects.get(category, [])[:1], scene, category)
        return NegativeAnswer(True, next(iter(clicks), None)), crowds.VOTE_SECONDS + crowds.CLICK_SECONDS

    def look(self, view: LookView, scene: Scene) -> Timed:
        spots = []
        for category in (each for each in scene.objects if each not in view.ignore):
            masks = [named.mask for named in view.masks if named.category == category]
            missed = self.noticed(without_mask(masks, scene, category), scene, crowds.OVERLOOKED_IN_TURN)
            spots += [Spot(category, self._click(each, scene, category)) for each in missed]
        del spots[MOST_MISSED - 1 :]
        if self.slips():
            spots.append(Spot(self.random.choice(self.vocabulary), self._anywhere(scene)))
        looking = crowds.RECALL_SECONDS + crowds.REVIEW_POINT_SECONDS * len(view.masks)
        return LookAnswer(spots), looking + crowds.CLICK_SECONDS * len(spots)

    def _point_out(self, objects: Sequence[TrueObject], scene: Scene, category: int) -> list[Point]:
        """A worker who says that something is there, and has nothing true to click, clicks something else."""
        if objects or not scene.can_be_complete(category):
            return [self._click(each, scene, category) for each in objects]
        return [self._anywhere(scene)]

    def _outline(self, shape: BaseGeometry) -> Timed:
        return SegmentAnswer(Outline(geometry.parts_of(bridged_rings(shape)))), crowds.POLYGON_SECONDS

    def succeeds(self, chance: float, act: str, scene: Scene, item: object) -> bool:
        return crowds.succeeds(chance, (self.seed, act, scene.name, item), self.random)

    def vote(self, truth: bool, act: str, scene: Scene, item: object) -> bool:
        return truth == self.succeeds(self.skill.votes_right, act, scene, item)

    def noticed(self, objects: Sequence[TrueObject], scene: Scene, overlooks: float = 1) -> list[TrueObject]:
        chance = 1 - overlooks * (1 - self.skill.notices)
        return [each for each in objects if self.succeeds(chance, "notice", scene, each.id)]

    def slips(self) -> bool:
        """Whether this pass includes a click on something that is not there."""
        return self.random.random() > self.skill.votes_right

    def _anywhere(self, scene: Scene) -> Point:
        return Point(self.random.uniform(0, scene.width), self.random.uniform(0, scene.height))

    def _click(self, target: TrueObject, scene: Scene, category: int) -> Point:
        return near_middle(scene.middle(target, category), self.random)
