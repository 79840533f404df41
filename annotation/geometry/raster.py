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
# Rows by columns.
Pixels = NDArray[np.bool_]


def rle_of(segmentation: Segmentation, width: int, height: int) -> Rle:
    """The mask as COCO's compressed RLE, ready to be written as JSON."""
    if isinstance(segmentation, dict):
        rle = coco.merge([segmentation])
    else:
        rle = coco.merge([coco.fr_poly(ring, height, width) for ring in segmentation])
    return {"size": rle["size"], "counts": rle["counts"].decode()}


def pixels_of(segmentation: Segmentation, width: int, height: int) -> Pixels:
    return np.asarray(coco.decode(rle_of(segmentation, width, height))).view(np.bool_)


def encoded(pixels: Pixels) -> Rle:
    rle = coco.encode(np.asfortranarray(pixels).view(np.uint8))
    return {"size": rle["size"], "counts": rle["counts"].decode()}


def area_of(rle: Rle) -> int:
    return int(coco.area(rle))


def bbox_of(rle: Rle) -> list[int]:
    return [int(number) for number in coco.to_bbox(rle)]


def point_in(rle: Rle) -> tuple[float, float]:
    """The centre of a pixel near the middle of a mask that is not empty."""
    pixels = coco.decode(rle)
    columns = np.flatnonzero(pixels.any(axis=0))
    column = columns[len(columns) // 2]
    rows = np.flatnonzero(pixels[:, column])
    return int(column) + 0.5, int(rows[len(rows) // 2]) + 0.5


def iou(
    segmentations_a: Sequence[Segmentation], segmentations_b: Sequence[Segmentation], width: int, height: int
) -> NDArray[np.float64]:
    """Intersection over union of every pair, with a row for each of the first masks."""
    a = [rle_of(segmentation, width, height) for segmentation in segmentations_a]
    b = [rle_of(segmentation, width, height) for segmentation in segmentations_b]
    return np.reshape(coco.iou(a, b, [False] * len(b)), (len(a), len(b)))
