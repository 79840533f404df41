"""Panoptic quality of segments in memory. It needs no scores, so it also compares two people's work.

The rules are panopticapi's. hotcoco gives only totals, and PQ by size needs each segment's fate.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.scoring import Scores

VOID = 0
# Pixels by the ids of their true and their predicted segment.
Overlaps = Mapping[tuple[int, int], int]


class Segment(NamedTuple):
    category: int
    crowd: bool = False
    # Counted from the pixels unless it is given.
    area: float | None = None


class Outcome(NamedTuple):
    kind: Literal["tp", "fp", "fn"]
    category: int
    # The true segment's, if there is one.
    area: float
    iou: float = 0


def overlaps(true_ids: NDArray[Any], found_ids: NDArray[Any]) -> Overlaps:
    """Of two pictures of segment ids. Sorting their runs is far quicker than sorting their pixels."""
    true, found = true_ids.ravel(), found_ids.ravel()
    starts = np.flatnonzero(np.r_[True, (true[1:] != true[:-1]) | (found[1:] != found[:-1])])
    pairs, runs = np.unique(true[starts].astype(np.int64) << 32 | found[starts], return_inverse=True)
    pixels = np.bincount(runs, np.diff(starts, append=len(true)))
    return {divmod(pair, 1 << 32): int(count) for pair, count in zip(pairs.tolist(), pixels, strict=True)}


def pixels_by_id(shared: Overlaps) -> tuple[Counter[int], Counter[int]]:
    true, found = Counter[int](), Counter[int]()
    for (true_id, found_id), pixels in shared.items():
        true[true_id] += pixels
        found[found_id] += pixels
    return true, found


def match_segments(
    shared: Overlaps, true: Mapping[int, Segment], found: Mapping[int, Segment]
) -> list[Outcome]:
    """What became of each segment of one image. Segments are given by id."""
    counted, found_areas = pixels_by_id(shared)
    areas = {id: counted[id] if each.area is None else each.area for id, each in true.items()}
    outcomes, matched_true, matched_found = [], set(), set()
    for (t, f), pixels in shared.items():
        if t in true and f in found and not true[t].crowd and true[t].category == found[f].category:
            union = areas[t] + found_areas[f] - pixels - shared.get((VOID, f), 0)
            if 0 < union < 2 * pixels:
                outcomes.append(Outcome("tp", true[t].category, areas[t], pixels / union))
                matched_true.add(t)
                matched_found.add(f)
    for t, each in true.items():
        if t not in matched_true and not each.crowd:
            outcomes.append(Outcome("fn", each.category, areas[t]))
    # Only the last crowd segment of a category excuses anything.
    crowds = {each.category: t for t, each in true.items() if each.crowd}
    for f, each in found.items():
        unknown = shared.get((VOID, f), 0) + shared.get((crowds.get(each.category, -1), f), 0)
        if f not in matched_found and 2 * unknown <= found_areas[f]:
            outcomes.append(Outcome("fp", each.category, found_areas[f]))
    return outcomes


def panoptic_quality(outcomes: list[Outcome], things: Collection[int]) -> Scores:
    """Over all, by things and stuff, and by size: the truth's smallest quarter, middle half and the rest."""
    areas = [each.area for each in outcomes if each.kind != "fp"]
    low, high = np.percentile(areas, [25, 75]).tolist() if areas else (0, 0)
    return {
        "All": _averaged(outcomes),
        "Things": _averaged(each for each in outcomes if each.category in things),
        "Stuff": _averaged(each for each in outcomes if each.category not in things),
        "Small": _averaged(each for each in outcomes if each.area < low),
        "Medium": _averaged(each for each in outcomes if low <= each.area <= high),
        "Large": _averaged(each for each in outcomes if each.area > high),
        "medium_areas": [low, high],
    }


def by_category(outcomes: Iterable[Outcome]) -> dict[int, dict[str, float]]:
    grouped = defaultdict(list)
    for each in outcomes:
        grouped[each.category].append(each)
    return {category: _quality(grouped[category]) for category in sorted(grouped)}


def _quality(outcomes: list[Outcome]) -> dict[str, float]:
    tp, fp, fn = (sum(each.kind == kind for each in outcomes) for kind in ("tp", "fp", "fn"))
    sq, rq = sum(each.iou for each in outcomes) / tp if tp else 0.0, tp / (tp + fp / 2 + fn / 2)
    return {"pq": sq * rq, "sq": sq, "rq": rq, "tp": tp, "fp": fp, "fn": fn}


def _averaged(outcomes: Iterable[Outcome]) -> dict[str, float | None]:
    rows = by_category(outcomes).values()
    means = {key: fmean(row[key] for row in rows) if rows else None for key in ("pq", "sq", "rq")}
    return means | {"n": len(rows)}
