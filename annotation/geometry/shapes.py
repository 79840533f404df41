"""The one way in for a drawn outline: validate it, clip it, and repair only what is invalid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from hotcoco import mask as coco
from shapely.geometry.base import BaseGeometry

from annotation.errors import InputError
from annotation.geometry.polygons import Points, bridged_rings, enclosed_by
from annotation.geometry.raster import Ring, rle_of

MAX_VERTICES = 20_000
# Repair costs time for each crossing, and rasterising costs memory for each pixel of outline.
MAX_CROSSINGS = 5_000
MAX_LENGTH = 1_000_000
MAX_REACH = 4
DECIMALS = 2


@dataclass(frozen=True, slots=True)
class Shape:
    segmentation: list[Ring]
    area: float
    # x, y, width, height
    bbox: list[float]


def make_shape(
    parts: Sequence[Sequence[Sequence[float]]], width: int, height: int, *, clip: bool = True
) -> Shape:
    """Turn drawn parts, each an outer ring and then its holes, into a mask inside the image.

    A valid outline keeps its vertices, rounded. Otherwise each ring is filled by the even-odd rule,
    holes are cut from their own part, parts are united, and the whole is cut at the image's border.
    With `clip` false it may run past the border, by up to `MAX_REACH` times the image's longer side.
    """
    rings = _checked(parts)
    drawn = _as_drawn(rings)
    if drawn.length > MAX_LENGTH:
        raise InputError(f"The outline is longer than the limit of {MAX_LENGTH:,} pixels.")
    if not clip and not _is_inside(drawn, width, height, margin=MAX_REACH * max(width, height)):
        raise InputError(f"The outline runs more than {MAX_REACH} times the image's size past its border.")
    if not drawn.is_valid:
        _refuse_scribble([ring for part in rings for ring in part])
        drawn = _repaired(rings)
        drawn = _clipped(drawn, width, height) if clip else _rounded_areas(drawn)
    elif clip and not _is_inside(drawn, width, height):
        drawn = _clipped(drawn, width, height)
    return _shape_of(drawn, width, height)


def checked_ring(ring: Sequence[float]) -> Points:
    """A flat ring as rows of x and y, if it is one."""
    if len(ring) % 2:
        raise InputError(f"A ring has {len(ring)} numbers, but needs an x and a y for every point.")
    if len(ring) < 6:
        raise InputError(f"A ring needs at least 3 points, but one has {len(ring) // 2}.")
    points = np.array(ring, dtype=np.float64).reshape(-1, 2)
    # Written so that NaN fails too.
    if not np.abs(points).max() <= MAX_LENGTH:
        raise InputError(f"Every coordinate must be a number from -{MAX_LENGTH:,} to {MAX_LENGTH:,}.")
    return points


def _checked(parts: Sequence[Sequence[Sequence[float]]]) -> list[list[Points]]:
    if not parts or not all(parts):
        raise InputError("The outline is empty.")
    vertices = sum(len(ring) for part in parts for ring in part) // 2
    if vertices > MAX_VERTICES:
        raise InputError(f"The outline has {vertices:,} points. The limit is {MAX_VERTICES:,}.")
    return [[checked_ring(ring).round(DECIMALS) for ring in part] for part in parts]


def _as_drawn(parts: list[list[Points]]) -> BaseGeometry:
    polygons = [shapely.Polygon(outer, holes or None) for outer, *holes in parts]
    return polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons)


def _is_inside(geometry: BaseGeometry, width: int, height: int, margin: int = 0) -> bool:
    left, top, right, bottom = geometry.bounds
    return min(left, top, width - right, height - bottom) >= -margin


def _refuse_scribble(rings: list[Points]) -> None:
    ends = np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)], axis=1) for ring in rings])
    edges = np.asarray(shapely.linestrings(ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]))
    tree = shapely.STRtree(edges)
    meetings = 0
    # A few edges at a time, so that the worst scribbles are the soonest refused.
    for start in range(0, len(edges), 32):
        some = edges[start : start + 32]
        # Every edge meets itself and its two neighbours, and each crossing is seen from both sides.
        meetings += tree.query(some, "intersects").shape[1] - 3 * len(some)
        if meetings > 2 * MAX_CROSSINGS:
            raise InputError(f"The outline crosses itself more than {MAX_CROSSINGS:,} times.")


def _repaired(parts: list[list[Points]]) -> BaseGeometry:
    filled = [[enclosed_by(ring) for ring in part] for part in parts]
    return shapely.union_all(
        [outer.difference(shapely.union_all(holes)) if holes else outer for outer, *holes in filled]
    )


def _clipped(geometry: BaseGeometry, width: int, height: int) -> BaseGeometry:
    return _rounded_areas(geometry.intersection(shapely.box(0, 0, width, height)))


def _rounded_areas(geometry: BaseGeometry) -> BaseGeometry:
    parts = shapely.get_parts(geometry)
    # An outline that touches the border from outside leaves a line or a point there.
    areas = shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))
    return shapely.set_precision(areas, 10**-DECIMALS)


def _shape_of(geometry: BaseGeometry, width: int, height: int) -> Shape:
    rings, area = bridged_rings(geometry), geometry.area
    # Inside the image only a sliver can miss every pixel's centre, so nothing else is rasterised.
    may_miss = area < geometry.length or not _is_inside(geometry, width, height)
    if not rings or (may_miss and not coco.area(rle_of(rings, width, height))):
        raise InputError("The outline covers no pixel of the image.")
    left, top, right, bottom = geometry.bounds
    return Shape(
        rings, round(area, 4), [left, top, round(right - left, DECIMALS), round(bottom - top, DECIMALS)]
    )
