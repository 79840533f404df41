"""How intricate one outline is, and where it lies."""

import math

from shapely.geometry.base import BaseGeometry

from annotation.geometry import Segmentation, to_shapely

# In pixels: the least that straightens a staircase of any slope.
STAIR = 1.01


def outline_of(segmentation: Segmentation) -> BaseGeometry:
    """Pixels lose their stairs, which would lengthen a slanting edge by up to 41%."""
    shape = to_shapely(segmentation)
    return shape.simplify(STAIR) if isinstance(segmentation, dict) else shape


def boundary_complexity(shape: BaseGeometry) -> float:
    """3.54 for a disc, 4 for a square, and more for anything ragged or thin."""
    return shape.length / math.sqrt(shape.area)


def simplicity(shape: BaseGeometry) -> float:
    """1 for a disc, and less for anything else."""
    return math.sqrt(4 * math.pi) / boundary_complexity(shape)


def convexity(shape: BaseGeometry) -> float:
    return shape.area / shape.convex_hull.area


def relative_size(area: float, width: int, height: int) -> float:
    return math.sqrt(area / (width * height))


def centre_distance(shape: BaseGeometry, width: int, height: int) -> float:
    """From its centroid to the image's centre: 0 there, and 1 in a corner."""
    centre = shape.centroid
    return math.hypot(2 * centre.x - width, 2 * centre.y - height) / math.hypot(width, height)
