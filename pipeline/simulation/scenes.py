"""How a simulated worker answers at the amodal workflow's stages, and boxes what stands out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from annotation import geometry
from annotation.geometry.polygons import bridged_rings
from annotation.scenes import Region
from pipeline.gold.flaws import GOOD_IOU, flawed, unsteady
from pipeline.simulation import crowds
from pipeline.simulation.truth import Scene
from pipeline.stages.box import MOST_BOXES, BoxAnswer
from pipeline.stages.boxes import as_box
from pipeline.stages.drawn import Note, SceneAnswer, SceneRegion
from pipeline.stages.order import OrderAnswer, OrderView
from pipeline.stages.review import ReviewAnswer, ReviewView
from pipeline.stages.scene import SceneView

if TYPE_CHECKING:
    from pipeline.simulation.worker import Timed, Worker

# How the notes begin that are about a region's place, not its outline.
ABOUT_ORDER = ("Others see", "No order")


def draw_scene(worker: "Worker", view: SceneView, scene: Scene) -> "Timed":
    """On a returned scene, they keep the outlines that have no note, and add what they see missing."""
    noted = {note.region for note in view.notes if not note.text.startswith(ABOUT_ORDER)}
    drafted = _true_indexes(view.regions, scene)
    kept = {
        true: region
        for index, (region, (true, _)) in enumerate(zip(view.regions, drafted, strict=True))
        if index not in noted
    }
    regions, drawn = [], 0
    for index, true in enumerate(scene.regions):
        if index in kept:
            regions.append(kept[index])
        elif worker.succeeds(worker.skill.notices, "notice", scene, index):
            regions.append(_outline(worker, true, scene, index))
            drawn += 1
    if len(regions) > 1 and worker.slips():
        at = worker.random.randrange(len(regions) - 1)
        regions[at], regions[at + 1] = regions[at + 1], regions[at]
    seconds = drawn * crowds.POLYGON_SECONDS + len(regions) * crowds.CLICK_SECONDS
    return SceneAnswer(list({region.label: region for region in regions}.values())), seconds


def review(worker: "Worker", view: ReviewView, scene: Scene) -> "Timed":
    matches = _true_indexes(view.regions, scene)
    notes = [Note("This outline is off.", index) for index, (_, iou) in enumerate(matches) if iou < GOOD_IOU]
    if len({true for true, _ in matches}) < len(scene.regions):
        notes.append(Note("A region is missing."))
    accept = worker.vote(not notes, "review", scene, [region.label for region in view.regions])
    answer = (
        ReviewAnswer(True) if accept else ReviewAnswer(False, notes[:50] or [Note("Something looks wrong.")])
    )
    return answer, crowds.RECALL_SECONDS + crowds.VOTE_SECONDS * len(view.regions)


def order(worker: "Worker", view: OrderView, scene: Scene) -> "Timed":
    (first, _), (second, _) = _true_indexes([view.first, view.second], scene)
    first_in_front = worker.vote(first < second, "order", scene, sorted((first, second)))
    return OrderAnswer("first" if first_in_front else "second"), crowds.VOTE_SECONDS


def box(worker: "Worker", scene: Scene) -> "Timed":
    boxes = []
    for each in worker.noticed([each for objects in scene.objects.values() for each in objects], scene):
        drawn = each.shape if worker.skill.draws_well == 1 else unsteady(each.shape, worker.random)
        left, top, right, bottom = map(round, drawn.intersection(scene.frame).bounds)
        if right > left and bottom > top:
            boxes.append(as_box((left, top, right - left, bottom - top)))
    return BoxAnswer(boxes[:MOST_BOXES]), crowds.MARKING_SECONDS + crowds.BOX_SECONDS * len(boxes)


def _outline(worker: "Worker", true: Region, scene: Scene, index: int) -> SceneRegion:
    shape = geometry.to_shapely(true.segmentation)
    if worker.skill.draws_well < 1:
        good = worker.succeeds(worker.skill.draws_well, "draw", scene, index)
        shape = unsteady(shape, worker.random) if good else flawed(shape, [], scene.frame, worker.random)[0]
    return SceneRegion.showing(replace(true, segmentation=bridged_rings(shape)))


def _true_indexes(regions: Sequence[SceneRegion], scene: Scene) -> list[tuple[int, float]]:
    """For each region, the true one that it is most like, and their IoU."""
    if not regions or not scene.regions:
        return [(-1, 0)] * len(regions)
    drawn = [region.whole(scene.width, scene.height).segmentation for region in regions]
    ious = geometry.iou(drawn, [true.segmentation for true in scene.regions], scene.width, scene.height)
    return [(int(row.argmax()), float(row.max())) for row in ious]
