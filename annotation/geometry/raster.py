"""Masks as pixels, always through COCO's rasteriser: others differ from it along every edge."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hotcoco import mask as coco
from numpy.typing import NDArray

# x, y, x, y, ... with the first point not repeated at the end.
Ring = list[float]
# Each part is its outer ring, then its holes.
Parts = list[list[Ring]]
Rle = dict[str, Any]
# As COCO writes it. Rings are united, so a hole is joined to its outer ring by a bridge of no width.
Segmentation = list[Ring] | Rle


def rle_of(segmentation: Segmentation, width: int, height: int) -> Rle:
    """The mask as COCO's compressed RLE, ready to be written as JSON."""
    if isinstance(segmentation, dict):
        rle = coco.merge([segmentation])
    else:
        rle = coco.merge([coco.fr_poly(ring, height, width) for ring in segmentation])
    return {"size": rle["size"], "counts": rle["counts"].decode()}


def iou(
    segmentations_a: Sequence[Segmentation], segmentations_b: Sequence[Segmentation], width: int, height: int
) -> NDArray[np.float64]:
    """Intersection over union of every pair, with a row for each of the first masks."""
    a = [rle_of(segmentation, width, height) for segmentation in segmentations_a]
    b = [rle_of(segmentation, width, height) for segmentation in segmentations_b]
    return np.reshape(coco.iou(a, b, [False] * len(b)), (len(a), len(b)))
