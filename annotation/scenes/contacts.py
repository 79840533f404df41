"""Where regions meet inside the image: one in front of the other, or side by side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely
from hotcoco import mask as coco
from shapely.geometry.base import BaseGeometry

from annotation.geometry import rle_of, to_shapely
from annotation.geometry.shapes import DECIMALS
from annotation.scenes.regions import Region

# Outlines this close, in pixels, are one line that rounding has parted.
SLIVER = 0.05
# Outlines that merely cross are close for less than this.
SHORTEST_EDGE = 2


class Border(NamedTuple):
    """A shared edge, between two places in the list of regions."""

    nearer: int
    farther: int
    # Flat x, y lines.
    lines: list[list[float]]


def overlaps(regions: Sequence[Region], width: int, height: int) -> list[tuple[int, int]]:
    """The depth graph: each two places, nearer first, whose regions share a pixel and more than a sliver."""
    rles = [rle_of(region.segmentation, width, height) for region in regions]
    return [
        (i, j)
        for i, j, a, b in _neighbours(regions, width, height)
        if coco.area(coco.merge([rles[i], rles[j]], intersect=True)) and not _core(a, b).is_empty
    ]


def shared_edges(regions: Sequence[Region], width: int, height: int) -> list[Border]:
    """The stretches where two outlines run together with their regions on opposite sides."""
    found = []
    for i, j, a, b in _neighbours(regions, width, height):
        together = a.boundary.intersection(b.boundary.buffer(SLIVER, quad_segs=2))
        parts = shapely.get_parts(together.difference(_core(a, b).buffer(4 * SLIVER)))
        merged = shapely.get_parts(
            shapely.line_merge(shapely.multilinestrings(parts[shapely.length(parts) > 0]))
        )
        lines = [_flat(line) for line in merged if line.length >= SHORTEST_EDGE]
        if lines:
            found.append(Border(i, j, lines))
    return found


def _flat(line: BaseGeometry) -> list[float]:
    points = shapely.get_coordinates(line)
    # The line runs a sliver's width round the corner at which the outlines part.
    while len(points) > 2 and abs(points[0] - points[1]).max() <= 2 * SLIVER:
        points = points[1:]
    while len(points) > 2 and abs(points[-1] - points[-2]).max() <= 2 * SLIVER:
        points = points[:-1]
    return [float(number) for number in points.round(DECIMALS).ravel()]


def _core(a: BaseGeometry, b: BaseGeometry) -> BaseGeometry:
    return a.intersection(b).buffer(-SLIVER, quad_segs=1)


def _neighbours(
    regions: Sequence[Region], width: int, height: int
) -> Iterator[tuple[int, int, BaseGeometry, BaseGeometry]]:
    if len(regions) < 2:
        return
    frame = shapely.box(0, 0, width, height)
    # Cutting can leave a line along the border, which the empty buffer drops.
    shapes = [to_shapely(region.segmentation).intersection(frame).buffer(0) for region in regions]
    for i, j in sorted(shapely.STRtree(shapes).query(shapes, "dwithin", SLIVER).T.tolist()):
        if i < j:
            yield i, j, shapes[i], shapes[j]
