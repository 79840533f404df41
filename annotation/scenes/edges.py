"""Edge maps: the pixels on either side of each border, and which side the border belongs to."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from annotation.geometry.raster import bbox_of, pixels_of, rle_of
from annotation.scenes.contacts import overlaps
from annotation.scenes.regions import Region, owners

# Each pixel, and its neighbour to the right, to the left, below and above.
_NEIGHBOURS = [
    (np.s_[:, :-1], np.s_[:, 1:]),
    (np.s_[:, 1:], np.s_[:, :-1]),
    (np.s_[:-1, :], np.s_[1:, :]),
    (np.s_[1:, :], np.s_[:-1, :]),
]


class Edge(IntEnum):
    """Grey levels. A pixel that is several of these takes the highest."""

    HIDDEN = 64
    SHARED = 128
    GROUND = 192
    FIGURE = 255


def edge_map(regions: Sequence[Region], width: int, height: int) -> NDArray[np.uint8]:
    """An `Edge` or 0 for each pixel. The image's own border is no edge."""
    all_owners = owners(regions, width, height)
    all_edges = np.zeros((height, width), np.uint8)
    graph = overlaps(regions, width, height)
    for index, region in enumerate(regions):
        rle = rle_of(region.segmentation, width, height)
        left, top, across, down = bbox_of(rle)
        near = np.s_[max(top - 1, 0) : top + down + 1, max(left - 1, 0) : left + across + 1]
        owner, edges, whole = all_owners[near], all_edges[near], pixels_of(rle, width, height)[near]
        visible = owner == index + 1
        # Something that nobody outlined can hide a region too.
        hidden = whole & np.isin(owner, [0, *(i + 1 for i, j in graph if j == index)])
        for here, there in _NEIGHBOURS:
            ends = visible[here] & ~visible[there]
            behind = ends & hidden[there]
            over_void = ends & ~whole[there] & (owner[there] == 0)
            for side, where, edge in (
                (here, hidden[here] & ~whole[there], Edge.HIDDEN),
                # Until the region on the other side is found to go on behind this one.
                (here, ends, Edge.SHARED),
                (here, behind, Edge.GROUND),
                (there, behind, Edge.FIGURE),
                (here, over_void, Edge.FIGURE),
                (there, over_void, Edge.GROUND),
            ):
                np.maximum(edges[side], np.uint8(edge), out=edges[side], where=where)
    return all_edges
