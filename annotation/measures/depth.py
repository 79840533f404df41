"""The statistics of one amodal scene."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from annotation.scenes import Edge, Region, edge_map


class Component(NamedTuple):
    regions: int
    # The regions on its longest path. A region that overlaps nothing is one layer.
    layers: int


def depth_components(regions: int, arrows: Iterable[tuple[int, int]]) -> list[Component]:
    """The connected parts of a depth graph, whose arrows run from a lower place to a higher one."""
    part, layer = list(range(regions)), [1] * regions
    for nearer, farther in sorted(arrows):
        layer[farther] = max(layer[farther], layer[nearer] + 1)
        part = [part[nearer] if each == part[farther] else each for each in part]
    return [
        Component(part.count(name), max(n for n, each in zip(layer, part, strict=True) if each == name))
        for name in dict.fromkeys(part)
    ]


def edge_density(regions: Sequence[Region], width: int, height: int) -> float:
    """The share of pixels on a visible edge, one pixel wide."""
    # An edge map marks both sides of each edge.
    return float(np.count_nonzero(edge_map(regions, width, height) > Edge.HIDDEN) / (2 * width * height))
