"""Regions, and how much of each one its place in the order leaves visible."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.geometry.raster import Rle, Segmentation, area_of, encoded, pixels_of


@dataclass(frozen=True, slots=True)
class Region:
    name: str
    stuff: bool
    # The whole outline, which may run past the image's border.
    segmentation: Segmentation
    # A visible mask that is known already. Nothing outside it is visible.
    seen: Segmentation | None = None
    # The instance that this region completes, if it had a visible mask first.
    instance_id: int | None = None
    # As on a mask.
    assistance: str = ""


@dataclass(frozen=True, slots=True)
class Layer:
    visible: Rle
    hidden: Rle
    # The pixels of the whole outline that lie in the image.
    area: int
    occlusion_rate: float


def owners(regions: Sequence[Region], width: int, height: int) -> NDArray[np.int32]:
    """For each pixel, the place from 1 of the region that is visible there, or 0."""
    owner = np.zeros((height, width), np.int32, order="F")
    for place, region in reversed(list(enumerate(regions, 1))):
        whole = pixels_of(region.segmentation, width, height)
        shown = place if region.seen is None else pixels_of(region.seen, width, height) * np.int32(place)
        np.copyto(owner, shown, where=whole)
    return owner


def layers(regions: Sequence[Region], width: int, height: int) -> list[Layer]:
    owner = owners(regions, width, height)
    found = []
    for place, region in enumerate(regions, 1):
        shown = owner == place
        visible, hidden = encoded(shown), encoded(pixels_of(region.segmentation, width, height) & ~shown)
        area = area_of(visible) + area_of(hidden)
        found.append(Layer(visible, hidden, area, area_of(hidden) / max(area, 1)))
    return found
