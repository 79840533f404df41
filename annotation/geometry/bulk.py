"""Measuring many polygon masks at once, which is several times faster than one by one."""

import struct
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from annotation.geometry.raster import Ring, Segmentation, point_in


class Measures(NamedTuple):
    """A row for each mask."""

    # Summed over its rings, as in COCO. It is wrong for a ring that crosses itself.
    areas: list[float]
    # Left, top, right, bottom.
    bounds: list[list[float]]
    # Inside its largest ring.
    points: list[list[float]]


# Absurd coordinates overflow. The bounds show them, for the caller to refuse.
@np.errstate(all="ignore")
def measure_all(masks: Sequence[list[Ring]]) -> Measures:
    """Every mask must have a ring, and every ring at least three points, all finite."""
    if not masks:
        return Measures([], [], [])
    polygons = _polygons([ring for mask in masks for ring in mask])
    counts = np.array([len(mask) for mask in masks])
    firsts = np.cumsum(counts) - counts
    areas, bounds = shapely.area(polygons), shapely.bounds(polygons)
    largest = np.lexsort((-areas, np.repeat(firsts, counts)))[firsts]
    corners = np.minimum.reduceat(bounds[:, :2], firsts), np.maximum.reduceat(bounds[:, 2:], firsts)
    points = shapely.point_on_surface(polygons[largest])
    return Measures(
        np.add.reduceat(areas, firsts).tolist(),
        np.hstack(corners).tolist(),
        np.column_stack([shapely.get_x(points), shapely.get_y(points)]).tolist(),
    )


def point_on(segmentation: Segmentation) -> tuple[float, float]:
    """A point inside one mask that is not empty."""
    if isinstance(segmentation, dict):
        return point_in(segmentation)
    [(x, y)] = measure_all([segmentation]).points
    return x, y


@np.errstate(all="ignore")
def are_simple(masks: Sequence[list[Ring]]) -> list[bool]:
    """For each mask, whether none of its rings crosses or touches itself."""
    if not masks:
        return []
    valid = iter(shapely.is_valid(_polygons([ring for mask in masks for ring in mask])).tolist())
    return [all(list(islice(valid, len(mask)))) for mask in masks]


def _polygons(rings: list[Ring]) -> NDArray[np.object_]:
    # Packing is about twice as fast as any way that numpy has to read lists.
    packed = b"".join([struct.pack(f"{len(ring) + 2}d", *ring, ring[0], ring[1]) for ring in rings])
    offsets = np.cumsum([0] + [len(ring) // 2 + 1 for ring in rings]), np.arange(len(rings) + 1)
    corners = np.frombuffer(packed).reshape(-1, 2).copy()
    return np.asarray(shapely.from_ragged_array(shapely.GeometryType.POLYGON, corners, offsets))
