"""Checking masks before hotcoco sees them. It scores one of the wrong size without complaint."""

from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from hotcoco import mask as coco
from numpy.typing import NDArray

from annotation.errors import InputError
from annotation.geometry import MAX_VERTICES, Rle, rle_of
from annotation.scoring.files import Image

# How far a point may lie from the origin, in lengths of its image. Rasterising walks every edge.
MAX_REACH = 10


class Runs(TypedDict):
    size: list[int]
    counts: str | list[int]


Mask = list[list[float]] | Runs


def checked(mask: Mask | None, image: Image) -> Any:
    """The mask as RLE or as rings, without those too short to cover anything."""
    if not mask:
        raise InputError("It has no segmentation.")
    if not image.width or not image.height:
        raise InputError(f"The truth gives no width and height for its image, {image.id!r}.")
    if isinstance(mask, dict):
        if mask["size"] != [image.height, image.width]:
            raise InputError(
                f"Its mask has size {mask['size']}, but image {image.id!r} has "
                f"[{image.height}, {image.width}] (height, width)."
            )
        return mask
    rings, reach = [ring for ring in mask if len(ring) >= 6], MAX_REACH * max(image.width, image.height)
    for ring in rings:
        if len(ring) % 2:
            raise InputError(f"A ring has {len(ring)} numbers, but needs an x and a y for every point.")
        if max(ring) > reach or min(ring) < -reach:
            raise InputError("A point of its outline lies far outside the image.")
    if sum(map(len, rings)) > 2 * MAX_VERTICES:
        raise InputError(f"Its outline has more than the limit of {MAX_VERTICES:,} points.")
    return rings or {"size": [image.height, image.width], "counts": [image.height * image.width]}


def as_rle(mask: Mask | None, image: Image) -> Rle:
    sound = checked(mask, image)
    return sound if isinstance(sound, dict) else rle_of(sound, image.width, image.height)


def areas_of(rles: list[Rle], name_of: Callable[[int], str]) -> NDArray[np.float64]:
    """Measures all in one call, which also proves that their runs can be read."""
    try:
        return np.asarray(coco.area(rles) if rles else [], np.float64)
    except (ValueError, TypeError, OverflowError):
        for place, rle in enumerate(rles):
            try:
                coco.area(rle)
            except (ValueError, TypeError, OverflowError) as error:
                raise InputError(f"{name_of(place)}: Its RLE cannot be read: {error}.") from error
        raise


def boxes_of(rles: list[Rle]) -> NDArray[np.float64]:
    return np.reshape(coco.to_bbox(rles) if rles else [], (-1, 4)).astype(np.float64)
