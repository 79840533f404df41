"""How the demo's crowd reviews a scene that a person drew."""

from annotation import geometry
from pipeline.simulation.truth import Scene
from pipeline.stages.drawn import Note
from pipeline.stages.review import ReviewAnswer, ReviewView

RECOGNISABLE_IOU = 0.6


def kind_review(view: ReviewView, scene: Scene) -> ReviewAnswer:
    """Every thing must be outlined recognisably. The background is up to the drawer."""
    size = scene.width, scene.height
    drawn = [region.whole(*size).segmentation for region in view.regions]
    missed = {
        true.name
        for true in scene.regions
        if not true.stuff
        and not (drawn and geometry.iou([true.segmentation], drawn, *size).max() >= RECOGNISABLE_IOU)
    }
    notes = [Note(f"Outline each {name} whole, hidden parts too.") for name in sorted(missed)]
    return ReviewAnswer(not notes, notes)
