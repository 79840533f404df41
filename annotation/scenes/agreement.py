"""How well two people's scenes of one image agree, from 0 to 1."""

import math
from collections.abc import Sequence

from annotation.geometry import iou
from annotation.measures.outlines import f_measure
from annotation.scenes.edges import Edge, edge_map
from annotation.scenes.regions import Region

MATCHING_IOU = 0.5
# Of the image's diagonal, as in the Berkeley boundary benchmark.
EDGE_TOLERANCE = 0.0075


def region_agreement(a: Sequence[Region], b: Sequence[Region], width: int, height: int) -> float:
    """The F-measure of whole outlines matched one to one. Names play no part."""
    from scipy.optimize import linear_sum_assignment

    if not a or not b:
        return float(not a and not b)
    close = (
        iou([each.segmentation for each in a], [each.segmentation for each in b], width, height)
        >= MATCHING_IOU
    )
    return 2 * int(close[linear_sum_assignment(close, maximize=True)].sum()) / (len(a) + len(b))


def edge_agreement(a: Sequence[Region], b: Sequence[Region], width: int, height: int) -> float:
    """The F-measure of visible edges: how much of each scene's lies near some edge of the other."""
    from scipy.ndimage import distance_transform_edt

    first, second = (edge_map(regions, width, height) > Edge.HIDDEN for regions in (a, b))
    if not first.any() or not second.any():
        return float(first.any() == second.any())
    tolerance = edge_tolerance(width, height)
    precision, recall = (
        (distance_transform_edt(~other)[one] <= tolerance).mean()
        for one, other in ((first, second), (second, first))
    )
    return f_measure(precision, recall)


def edge_tolerance(width: int, height: int) -> float:
    """How far apart, in pixels, two edges may lie and still be one."""
    return max(EDGE_TOLERANCE * math.hypot(width, height), 1)
