"""Turning several workers' clicks into one point per object."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from pipeline.stages.messages import Point


class Pass(NamedTuple):
    added: Sequence[Point]
    disputed: Sequence[Point]


def points_after(start: Sequence[Point], passes: Sequence[Pass], *, final: bool) -> list[Point]:
    """The points that stand after workers have gone over them in turn.

    A point stands while more workers have placed or kept it than have disputed it, so one who disputes
    everything removes only what nobody had checked, and the next puts it back. Nobody checks the final pass,
    so it cannot add far more than all before it found.
    """
    support = dict.fromkeys(start, 1)
    for number, (added, disputed) in enumerate(passes, 1):
        sprayed = final and number == len(passes) > 1 and not _is_credible(len(added), len(support))
        wrong = set(disputed)
        support = {point: count + (-1 if point in wrong else 1) for point, count in support.items()}
        support = dict.fromkeys([] if sprayed else added, 1) | {
            p: count for p, count in support.items() if count > 0
        }
    return sorted(support, key=lambda point: (point.x, point.y))


def _is_credible(clicks: int, typical: int) -> bool:
    return clicks <= 2 * typical + 2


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
    return [clicks for clicks in clicked if _is_credible(len(clicks), typical)]


def _match(anchors: Sequence[Point], clicks: Sequence[Point]) -> dict[int, int]:
    """Click index to anchor index, by least total distance."""
    if not anchors:
        return {}
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    distances = cdist([(p.x, p.y) for p in clicks], [(p.x, p.y) for p in anchors])
    rows, columns = linear_sum_assignment(distances)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))
