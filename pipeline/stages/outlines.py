"""A worker's outline at stage 3: the mask that it makes, and whether it matches gold."""

import math
from collections.abc import Sequence
from typing import cast

from msgspec import Struct

from annotation import geometry
from annotation.measures import boundary_quality, overlap
from annotation.models import Mask
from pipeline.gold.flaws import GOOD_IOU
from pipeline.models import Question
from pipeline.stages.masks import ShownMask
from pipeline.stages.messages import Assistance

# Each side of a true outline that a drawn one may stray, in pixels, however small the object.
SLACK = 1.5
GOOD_BOUNDARY = 0.55


class Result(Struct, tag_field="kind", forbid_unknown_fields=True):
    pass


class Outline(Result, tag="outline", dict=True):
    """Parts, each a list of flat x, y rings: its outer ring, then its holes."""

    parts: list[list[list[float]]]
    crowd: bool = False
    assistance: Assistance = None


def shape_of(question: Question, outline: Outline) -> geometry.Shape:
    """Made once, when the answer is checked, and kept on it."""
    image, kept = question.sheet.image, vars(outline)
    if "shape" not in kept:
        kept["shape"] = geometry.make_shape(outline.parts, image.width, image.height)
    return cast(geometry.Shape, kept["shape"])


def mask_of(question: Question, outline: Outline) -> Mask:
    shape = shape_of(question, outline)
    return Mask(
        instance_id=question.instance_id or 0,
        round=question.round,
        segmentation=shape.segmentation,
        area=shape.area,
        bbox=list(shape.bbox),
        crowd=outline.crowd,
        assistance=outline.assistance or "",
    )


def note_mended(masks: Sequence[Mask]) -> None:
    """A redraw that keeps most corners of an assisted mask is assisted too, though its drawer cannot know."""
    redraws = {mask.instance_id: mask for mask in masks if mask.round > 1 and not mask.assistance}
    for earlier in Mask.objects.filter(instance__in=redraws).exclude(assistance=""):
        mask, corners = redraws[earlier.instance_id], _corners(earlier)
        if 2 * len(corners & _corners(mask)) > len(corners):
            mask.assistance = "edited"


def _corners(mask: Mask) -> set[tuple[float, float]]:
    rings = geometry.rings_of(mask.segmentation)
    return {corner for ring in rings for corner in zip(ring[::2], ring[1::2], strict=True)}


def is_good(outline: Outline, truth: ShownMask) -> bool:
    """The outline has been through `shape_of`, as its answer was checked."""
    drawn = geometry.to_shapely(vars(outline)["shape"].segmentation)
    true = geometry.to_shapely(truth.rings)
    enough = min(GOOD_IOU, true.area / (true.area + SLACK * true.length))
    tolerance = max(2 * SLACK, 0.08 * math.sqrt(true.area))
    return overlap(drawn, true) >= enough and boundary_quality(drawn, true, tolerance) >= GOOD_BOUNDARY
