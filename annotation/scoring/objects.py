"""True and predicted objects as columns, and hotcoco's matching of them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from hotcoco import COCO, COCOeval
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# An area outside every range: such a true object is never missed, but can absorb a prediction.
IGNORED = 1e11


@dataclass
class Objects:
    """Images and categories are numbered by their place in order of id, from 0."""

    images: Integers
    categories: Integers
    areas: Floats
    boxes: Floats
    # None when boxes are scored.
    masks: list[Any] | None
    # Predictions have scores, and true objects may be crowds.
    scores: Floats = field(default_factory=lambda: np.zeros(0))
    crowds: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def pairs(self) -> Integers:
        return np.asarray(pair(self.images, self.categories))

    def only(self, kept: NDArray[np.bool_]) -> "Objects":
        return Objects(
            self.images[kept],
            self.categories[kept],
            self.areas[kept],
            self.boxes[kept],
            None if self.masks is None else [self.masks[place] for place in np.flatnonzero(kept).tolist()],
            self.scores[kept] if len(self.scores) else self.scores,
            self.crowds[kept] if len(self.crowds) else self.crowds,
        )


def pair(image: Any, category: Any) -> Any:
    """One number for a category in an image. Sorted, those of a category lie together."""
    return category << 32 | image


def curves(
    images: list[dict[str, Any]],
    truth: Objects,
    found: Objects,
    *,
    ranges: dict[str, tuple[float, float]],
    limits: list[int],
    federated: bool = False,
) -> tuple[Floats, Floats]:
    """Precision and recall for each category that has a true object, with -1 where undefined.

    Their axes are IoU threshold, recall (precision only), category, range of areas and limit per image.
    """
    categories = np.unique(truth.categories).tolist()
    if not categories:
        shape = (0, len(ranges), len(limits))
        return np.zeros((10, 101, *shape)), np.zeros((10, *shape))
    found = found.only(np.isin(found.categories, categories))
    known = COCO.from_arrays(
        images,
        [{"id": id, "name": str(id)} for id in categories],
        truth.images,
        truth.categories,
        truth.boxes,
        area=truth.areas,
        iscrowd=truth.crowds if len(truth.crowds) else None,
        segmentation=truth.masks,
    )
    rows = np.column_stack([found.images, found.boxes, found.scores, found.categories])
    results = known.load_res(rows, segmentation=found.masks)
    results.update_anns(ids=np.arange(1, len(rows) + 1), area=found.areas)
    matching = COCOeval(known, results, "bbox" if truth.masks is None else "segm", lvis_style=federated)
    matching.params.area_rng = [list(each) for each in ranges.values()]
    matching.params.area_rng_lbl = list(ranges)
    matching.params.max_dets = limits
    matching.evaluate()
    matching.accumulate()
    accumulated = matching.eval
    assert accumulated
    return accumulated["precision"], accumulated["recall"]


def mean(values: Floats) -> float | None:
    defined = values[values > -1]
    return float(defined.mean()) if defined.size else None
