"""Which true objects a task's points, boxes and masks stand for."""

from collections.abc import Sequence

import shapely

from annotation import geometry
from pipeline.simulation.truth import Scene, TrueObject
from pipeline.stages.boxes import box_ious
from pipeline.stages.masks import ShownMask
from pipeline.stages.messages import Point
from pipeline.stages.segment import SegmentView
from pipeline.stages.verify import VerifyView

SAME_OBJECT_IOU = 0.5
# How far, in pixels, a point may lie from an object and still plainly mean it.
REACH = 2


def objects_meant(view: SegmentView | VerifyView, objects: Sequence[TrueObject]) -> list[TrueObject]:
    if not view.box:
        return objects_at(view.marked, objects)
    likeness = dict(
        zip(objects, box_ious([view.box], [each.box for each in objects])[0].tolist(), strict=True)
    )
    return sorted((each for each in objects if likeness[each] > 0.3), key=likeness.__getitem__, reverse=True)


def objects_at(point: Point, objects: Sequence[TrueObject]) -> list[TrueObject]:
    """The objects that a point may mean, the likeliest first: nearest, then not a crowd, then smallest."""
    at = shapely.Point(point.x, point.y)
    near = [each for each in objects if each.shape.distance(at) <= REACH]
    return sorted(near, key=lambda each: (each.shape.distance(at), each.crowd, each.shape.area))


def masks_by_object(masks: Sequence[ShownMask], scene: Scene, category: int) -> dict[TrueObject, ShownMask]:
    """Each shown mask, under the object that it is of more than of any other."""
    objects = scene.ordinary(category)
    if not masks or not objects:
        return {}
    ious = geometry.iou(
        [mask.rings for mask in masks], [each.segmentation for each in objects], scene.width, scene.height
    )
    return {
        objects[int(row.argmax())]: mask
        for mask, row in zip(masks, ious, strict=True)
        if row.max() >= SAME_OBJECT_IOU
    }


def without_mask(masks: Sequence[ShownMask], scene: Scene, category: int) -> list[TrueObject]:
    masked = masks_by_object(masks, scene, category)
    return [each for each in scene.ordinary(category) if each not in masked]
