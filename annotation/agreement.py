"""How well two runs on the same images agree. Every figure is from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.geometry import Segmentation, iou, to_shapely
from annotation.geometry.raster import area_of, rle_of
from annotation.measures import boundary_quality
from annotation.scenes import Region, edge_agreement, region_agreement
from annotation.scenes.agreement import MATCHING_IOU, edge_tolerance
from annotation.scenes.regions import owners
from annotation.scoring.quality import Outcome, Segment, match_segments, overlaps, panoptic_quality

# By category.
Masks = dict[int, list[Segmentation]]
# A scene's names are free, so its regions have only these two categories.
THING, STUFF = 0, 1


@dataclass
class Comparison:
    """Of two runs on one image."""

    masks: int = 0
    # One of each for every match.
    ious: list[float] = field(default_factory=list)
    boundaries: list[float] = field(default_factory=list)
    segments: list[Outcome] = field(default_factory=list)
    region_f: float | None = None
    edge_f: float | None = None

    @property
    def score(self) -> float:
        """The mean IoU of all masks, with 0 for each that has no match."""
        return 2 * sum(self.ious) / self.masks if self.masks else 1.0


def compare_masks(a: Masks, b: Masks, things: set[int], width: int, height: int) -> Comparison:
    """Category by category, since one object may carry several."""
    comparison = Comparison()
    for category in a.keys() | b.keys():
        both = a.get(category, []), b.get(category, [])
        _match(comparison, *both, width, height)
        first, second = (_smallest_in_front(each, width, height) for each in both)
        if category not in things:
            first, second = first.clip(max=1), second.clip(max=1)
        kinds = [category] * max(map(len, both))
        comparison.segments += _outcomes(first, second, kinds, kinds)
    return comparison


def compare_scenes(a: Sequence[Region], b: Sequence[Region], width: int, height: int) -> Comparison:
    """Whole outlines are matched, and panoptic quality is of what is visible."""
    comparison = Comparison(
        region_f=region_agreement(a, b, width, height), edge_f=edge_agreement(a, b, width, height)
    )
    _match(comparison, [each.segmentation for each in a], [each.segmentation for each in b], width, height)
    kinds = ([STUFF if region.stuff else THING for region in each] for each in (a, b))
    comparison.segments = _outcomes(owners(a, width, height), owners(b, width, height), *kinds)
    return comparison


def summary(comparisons: Sequence[Comparison], things: set[int]) -> dict[str, Any]:
    """A figure is None where there is nothing to compare."""
    ious = [each for comparison in comparisons for each in comparison.ious]
    masks = sum(each.masks for each in comparisons)
    scenes = [each for each in comparisons if each.region_f is not None]
    quality = panoptic_quality([outcome for each in comparisons for outcome in each.segments], things)
    del quality["medium_areas"]
    return {
        "comparisons": len(comparisons),
        "masks": masks,
        "matches": len(ious),
        "mask_iou": fmean(ious) if ious else None,
        "boundary_f": fmean(f for each in comparisons for f in each.boundaries) if ious else None,
        "f1": 2 * len(ious) / masks if masks else None,
        "region_f": median(each.region_f or 0 for each in scenes) if scenes else None,
        "edge_f": median(each.edge_f or 0 for each in scenes) if scenes else None,
        "panoptic": quality,
        "matches_by_iou": np.histogram(ious, bins=10, range=(MATCHING_IOU, 1))[0].tolist(),
    }


def _match(
    comparison: Comparison, a: Sequence[Segmentation], b: Sequence[Segmentation], width: int, height: int
) -> None:
    """By greatest total IoU. Poor matches are dropped afterwards."""
    from scipy.optimize import linear_sum_assignment

    comparison.masks += len(a) + len(b)
    if not a or not b:
        return
    ious = iou(a, b, width, height)
    tolerance = edge_tolerance(width, height)
    for i, j in zip(*linear_sum_assignment(ious, maximize=True), strict=True):
        if ious[i, j] >= MATCHING_IOU:
            comparison.ious.append(float(ious[i, j]))
            comparison.boundaries.append(boundary_quality(to_shapely(a[i]), to_shapely(b[j]), tolerance))


def _smallest_in_front(masks: Sequence[Segmentation], width: int, height: int) -> NDArray[np.int32]:
    in_order = sorted(masks, key=lambda mask: area_of(rle_of(mask, width, height)))
    return owners([Region("", False, mask) for mask in in_order], width, height)


def _outcomes(
    a: NDArray[np.int32], b: NDArray[np.int32], kinds_a: Sequence[int], kinds_b: Sequence[int]
) -> list[Outcome]:
    """Of two pictures of places from 1. The background is not void, which would excuse a mask on it."""
    shared = overlaps(a.T + 1, b.T + 1)
    first = {id: Segment(kinds_a[id - 2]) for id, _ in shared if id > 1}
    second = {id: Segment(kinds_b[id - 2]) for _, id in shared if id > 1}
    return match_segments(shared, first, second)
