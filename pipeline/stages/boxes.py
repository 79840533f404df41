"""Turning several workers' boxes into one box per object."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.stages.messages import Box

SAME_BOX_IOU = 0.6


def as_box(values: Sequence[float]) -> Box:
    x, y, width, height = (round(value, 2) for value in values)
    return x, y, width, height


def box_ious(a: Sequence[Sequence[float]], b: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    """With a row for each of the first boxes."""
    first, second = np.reshape(a, (-1, 1, 4)), np.reshape(b, (1, -1, 4))
    near = np.maximum(first[..., :2], second[..., :2])
    far = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    shared = np.clip(far - near, 0, None).prod(axis=-1)
    return np.asarray(shared / (first[..., 2:].prod(axis=-1) + second[..., 2:].prod(axis=-1) - shared))


def agreed_boxes(lists: Sequence[Sequence[Box]], needed: int) -> list[Box]:
    """The mean box of each object that this many workers boxed alike. Each box speaks for one object."""
    boxes = [box for each in lists for box in each]
    workers = [worker for worker, each in enumerate(lists) for _ in each]
    ious = box_ious(boxes, boxes)
    used: set[int] = set()

    def group(centre: int) -> list[int]:
        """Each worker's unused box that is most like this one, if it is like enough."""
        alike = sorted(np.flatnonzero(ious[centre] >= SAME_BOX_IOU).tolist(), key=ious[centre].__getitem__)
        return list({workers[other]: other for other in alike if other not in used}.values())

    agreed = []
    for centre in sorted(range(len(boxes)), key=lambda each: -len(group(each))):
        if centre not in used and len(members := group(centre)) >= needed:
            used.update(members)
            agreed.append(as_box(np.mean([boxes[each] for each in members], axis=0).tolist()))
    return agreed
