"""Merging the clicks of workers who marked the same objects independently."""

from collections.abc import Sequence
from statistics import median_low

from pipeline.stages.base import Point


def merge_clicks(lists: Sequence[Sequence[Point]]) -> list[Point]:
    """One point per object that at least two workers clicked.

    Clusters start from the longest credible list. Each other list is matched to them one to one, and its
    unmatched clicks start clusters of their own. A cluster is given by the click that started it, because
    the mean of two clicks on a thin or bent object can lie outside it.
    """
    credible = sorted(_without_sprayers(lists), key=len, reverse=True)
    if len(credible) == 1:
        return list(credible[0])
    anchors: list[Point] = []
    shared: set[int] = set()
    for clicks in credible:
        matches = _match(anchors, clicks)
        shared.update(matches.values())
        anchors += [click for index, click in enumerate(clicks) if index not in matches]
    return [anchors[index] for index in sorted(shared)]


def _without_sprayers(lists: Sequence[Sequence[Point]]) -> list[Sequence[Point]]:
    """Leave out lists far longer than the typical one: their clicks would match anything."""
    clicked = [clicks for clicks in lists if clicks]
    if not clicked:
        return []
    typical = median_low(map(len, clicked))
    return [clicks for clicks in clicked if len(clicks) <= 2 * typical + 2]


def _match(anchors: Sequence[Point], clicks: Sequence[Point]) -> dict[int, int]:
    """Click index to anchor index, by least total distance."""
    if not anchors:
        return {}
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    distances = cdist([(p.x, p.y) for p in clicks], [(p.x, p.y) for p in anchors])
    rows, columns = linear_sum_assignment(distances)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))
