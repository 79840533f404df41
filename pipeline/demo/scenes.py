"""What the demo's crowd does with scenes that a plain simulated worker does not."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotation import geometry
from annotation.scenes import Region
from pipeline.simulation.truth import Scene
from pipeline.stages.drafts import Note, SceneAnswer, SceneRegion
from pipeline.stages.review import ReviewAnswer, ReviewView
from pipeline.stages.scene import SceneView

RECOGNISABLE_IOU = 0.6


def completed(view: SceneView, scene: Scene) -> SceneAnswer:
    """Give visible masks their whole outlines and their order. Those of unknown objects stay as they are."""
    left, known = list(view.regions), []
    for thing in _things(scene):
        if likeliest := _likest(thing, left, scene, least=0.1):
            left.remove(likeliest)
            known.append(replace(likeliest, parts=SceneRegion.showing(thing).parts))
    return SceneAnswer(known + left)


def kind_review(view: ReviewView, scene: Scene) -> ReviewAnswer:
    """Every thing must be outlined recognisably. The background is up to the drawer."""
    missed = [each for each in _things(scene) if not _likest(each, view.regions, scene, RECOGNISABLE_IOU)]
    if view.visible or not missed:
        return ReviewAnswer(True)
    names = dict.fromkeys(each.name for each in missed)
    return ReviewAnswer(False, [Note(f"Outline each {name} whole, hidden parts too.") for name in names])


def _things(scene: Scene) -> list[Region]:
    return [region for region in scene.regions if not region.stuff]


def _likest(true: Region, drawn: Sequence[SceneRegion], scene: Scene, least: float) -> SceneRegion | None:
    if not drawn:
        return None
    size = scene.width, scene.height
    ious = geometry.iou([true.segmentation], [each.whole(*size).segmentation for each in drawn], *size)[0]
    return drawn[int(ious.argmax())] if ious.max() >= least else None
