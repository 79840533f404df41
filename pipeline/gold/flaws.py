"""Turning a true outline into one that a person might draw: a little off, or with a flaw of the rubric."""

import math
from collections.abc import Sequence
from random import Random
from typing import Literal

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from annotation.measures import overlap

GOOD_IOU = 0.75
# Gold must leave no room for honest disagreement.
PLAINLY_BAD_IOU = 0.65

# The rubric.
Reason = Literal["spill", "missing_part", "coarse", "merged", "wrong_object"]


def unsteady(shape: BaseGeometry, random: Random) -> BaseGeometry:
    """A good outline by another hand."""
    thickness = 2 * shape.area / shape.length
    angle, distance = random.uniform(0, math.tau), random.uniform(0.02, 0.12) * thickness
    moved = affinity.translate(shape, distance * math.cos(angle), distance * math.sin(angle))
    drawn = moved.buffer(random.uniform(-0.04, 0.06) * thickness, join_style="mitre", mitre_limit=2)
    return drawn if overlap(drawn, shape) >= GOOD_IOU + 0.05 else shape


def flawed(
    shape: BaseGeometry,
    neighbours: Sequence[BaseGeometry],
    frame: BaseGeometry,
    random: Random,
    worst_iou: float = GOOD_IOU,
) -> tuple[BaseGeometry, Reason]:
    """An outline whose IoU with the truth is under `worst_iou`, and the rubric's name for its flaw."""
    attempts: list[tuple[Reason, BaseGeometry]] = [
        ("spill", _spill(shape, random, worst_iou)),
        ("missing_part", _missing_part(shape, random, worst_iou)),
        ("coarse", _coarse(shape, random)),
    ]
    touching = [other for other in neighbours if other.distance(shape) < 0.1 * math.sqrt(shape.area)]
    if touching:
        attempts.append(("merged", shape.union(random.choice(touching))))
    random.shuffle(attempts)
    for name, attempt in attempts:
        inside = attempt.intersection(frame)
        if 0.15 < overlap(inside, shape) < worst_iou:
            return inside, name
    return affinity.scale(shape, 0.7, 0.7).intersection(frame), "missing_part"


def _spill(shape: BaseGeometry, random: Random, worst_iou: float) -> BaseGeometry:
    """The outline bulges out into the background on one side."""
    angle, reach = random.uniform(0, math.tau), 0.1 * math.sqrt(shape.area)
    target = worst_iou * random.uniform(0.65, 0.97)
    spilt = shape
    for step in range(1, 15):
        moved = affinity.translate(shape, step * reach * math.cos(angle), step * reach * math.sin(angle))
        spilt = spilt.union(moved)
        if shape.area / spilt.area < target:
            break
    return spilt.buffer(reach, quad_segs=3).buffer(-reach, quad_segs=3).simplify(reach / 6)


def _missing_part(shape: BaseGeometry, random: Random, worst_iou: float) -> BaseGeometry:
    """One end of the object is cut off."""
    angle, centre = random.uniform(0, 360), shape.centroid
    turned = affinity.rotate(shape, angle, centre)
    left, top, right, bottom = turned.bounds
    target = worst_iou * random.uniform(0.6, 0.97) * shape.area
    for step in range(19, 0, -1):
        kept = turned.intersection(shapely.box(left, top, left + (right - left) * step / 20, bottom))
        if kept.area < target:
            break
    return shapely.make_valid(affinity.rotate(kept, -angle, centre))


def _coarse(shape: BaseGeometry, random: Random) -> BaseGeometry:
    """A few straight strokes around the object."""
    size = math.sqrt(shape.area)
    return shape.convex_hull.buffer(random.uniform(0.1, 0.28) * size, quad_segs=2).simplify(0.2 * size)
