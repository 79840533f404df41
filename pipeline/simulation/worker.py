"""One simulated worker. They see what a task shows, and the truth about its photo in place of eyes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import shapely
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.geometry.polygons import bridged_rings
from pipeline.engine.messages import Submission, Task
from pipeline.flaws import GOOD_IOU, flawed, overlap, unsteady
from pipeline.rules import Rules
from pipeline.simulation import crowds
from pipeline.simulation.crowds import Skill
from pipeline.simulation.truth import Scene, TrueObject
from pipeline.stages.base import Message, Point
from pipeline.stages.mark import MarkAnswer, MarkView
from pipeline.stages.masks import ShownMask
from pipeline.stages.negative import NegativeAnswer, NegativeView
from pipeline.stages.recall import RecallAnswer, RecallView
from pipeline.stages.segment import AlreadyOutlined, Outline, SegmentAnswer, SegmentView, WrongCategory
from pipeline.stages.spot import Spot, SpotAnswer, SpotView
from pipeline.stages.verify import Reason, VerifyAnswer, VerifyView

SAME_OBJECT_IOU = 0.5
# How far, in pixels, a point may lie from an object and still plainly mean it.
REACH = 2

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
            case NegativeView():
                answer, seconds = self.negative(scene, category)
        return Submission(task.assignment, answer, seconds)

    def spot(self, view: SpotView, scene: Scene) -> Timed:
        known = {spot.category for spot in view.spotted}
        spots = [
            Spot(category, self._click(self.random.choice(seen), scene, category))
            for category, objects in scene.objects.items()
            if category not in known and (seen := self._noticed(objects, scene))
        ]
        if self._slips():
            spots.append(Spot(self.random.choice(self.vocabulary), self._anywhere(scene)))
        return SpotAnswer(spots), crowds.SPOTTING_RUN_SECONDS / self.rules.spot_workers

    def mark(self, view: MarkView, scene: Scene, category: int) -> Timed:
        spotted = _objects_at(view.spotted, scene.objects.get(category, []))
        if not self._vote(bool(spotted), "fits", scene, self.vocabulary.index(category)):
            return MarkAnswer(fits=False), crowds.MARKING_SECONDS
        # The screen starts with the spotted point marked.
        given = [each for each in spotted if not each.crowd][:1]
        points = [view.spotted] if given or not spotted else []
        others = [each for each in scene.ordinary(category) if each not in given]
        points += [self._click(each, scene, category) for each in self._noticed(others, scene)]
        if self._slips():
            points.append(self._anywhere(scene))
        return MarkAnswer(True, points), crowds.MARKING_SECONDS + crowds.CLICK_SECONDS * len(points)

    def segment(self, view: SegmentView, scene: Scene, category: int) -> Timed:
        here = _objects_at(view.marked, scene.ordinary(category))
        item = here[0].id if here else view.marked
        # Turning down a real object means failing to make it out. Turning down a false one is a judgement.
        confirmed = self._noticed(here[:1], scene) if here else self._vote(False, "confirm", scene, item)
        if not confirmed:
            return SegmentAnswer(WrongCategory()), crowds.VOTE_SECONDS
        if not here:
            size = self.random.uniform(0.02, 0.08) * min(scene.width, scene.height) + 2
            return self._outline(shapely.Point(view.marked.x, view.marked.y).buffer(size, quad_segs=3))
        target = here[0]
        repeated = _mask_of(target, view.others, scene, category)
        if repeated and self._vote(True, "repeat", scene, item):
            return SegmentAnswer(AlreadyOutlined(repeated.label)), crowds.VOTE_SECONDS
        if self.skill.draws_well == 1:
            return self._outline(target.shape)
        if self._succeeds(self.skill.draws_well, "draw", scene, item):
            return self._outline(unsteady(target.shape, self.random))
        neighbours = [each.shape for each in scene.ordinary(category) if each is not target]
        return self._outline(flawed(target.shape, neighbours, scene.frame, self.random)[0])

    def verify(self, view: VerifyView, scene: Scene, category: int) -> Timed:
        drawn = geometry.to_shapely(view.mask.rings)
        target = next(iter(_objects_at(view.marked, scene.ordinary(category))), None)
        good = target is not None and overlap(drawn, target.shape) >= GOOD_IOU
        if self._vote(good, "verify", scene, view.mask.label):
            return VerifyAnswer(True), crowds.VOTE_SECONDS
        reason: Reason = (
            "wrong_object" if not target else "spill" if drawn.area > target.shape.area else "missing_part"
        )
        return VerifyAnswer(False, [reason]), crowds.VOTE_SECONDS

    def recall(self, view: RecallView, scene: Scene, category: int) -> Timed:
        masked = all(_mask_of(each, view.masks, scene, category) for each in scene.ordinary(category))
        complete = masked and scene.can_be_complete(category)
        return RecallAnswer(
            self._vote(complete, "recall", scene, self.vocabulary.index(category))
        ), crowds.RECALL_SECONDS

    def negative(self, scene: Scene, category: int) -> Timed:
        present = category in scene.objects or category in scene.not_exhaustive
        return NegativeAnswer(
            self._vote(present, "present", scene, self.vocabulary.index(category))
        ), crowds.VOTE_SECONDS

    def _outline(self, shape: BaseGeometry) -> Timed:
        return SegmentAnswer(Outline(geometry.parts_of(bridged_rings(shape)))), crowds.POLYGON_SECONDS

    def _succeeds(self, chance: float, act: str, scene: Scene, item: object) -> bool:
        return crowds.succeeds(chance, (self.seed, act, scene.name, item), self.random)

    def _vote(self, truth: bool, act: str, scene: Scene, item: object) -> bool:
        return truth == self._succeeds(self.skill.votes_right, act, scene, item)

    def _noticed(self, objects: Sequence[TrueObject], scene: Scene) -> list[TrueObject]:
        return [each for each in objects if self._succeeds(self.skill.notices, "notice", scene, each.id)]

    def _slips(self) -> bool:
        """Whether this pass includes a click on something that is not there."""
        return self.random.random() > self.skill.votes_right

    def _anywhere(self, scene: Scene) -> Point:
        return Point(self.random.uniform(0, scene.width), self.random.uniform(0, scene.height))

    def _click(self, target: TrueObject, scene: Scene, category: int) -> Point:
        x, y, radius = scene.middle(target, category)
        angle, distance = self.random.uniform(0, math.tau), 0.8 * radius * math.sqrt(self.random.random())
        return Point(x + distance * math.cos(angle), y + distance * math.sin(angle))


def _objects_at(point: Point, objects: Sequence[TrueObject]) -> list[TrueObject]:
    """The objects that a point may mean, the likeliest first: nearest, then not a crowd, then smallest."""
    at = shapely.Point(point.x, point.y)
    near = [each for each in objects if each.shape.distance(at) <= REACH]
    return sorted(near, key=lambda each: (each.shape.distance(at), each.crowd, each.shape.area))


def _mask_of(target: TrueObject, masks: Sequence[ShownMask], scene: Scene, category: int) -> ShownMask | None:
    """The shown mask that is of this object more than of any other."""
    objects = scene.ordinary(category)
    if not masks:
        return None
    ious = geometry.iou(
        [mask.rings for mask in masks], [each.segmentation for each in objects], scene.width, scene.height
    )
    for mask, row in zip(masks, ious, strict=True):
        if row.max() >= SAME_OBJECT_IOU and objects[int(row.argmax())] is target:
            return mask
    return None
