"""Reading a folder of salient-object masks, paired with their photos by stem."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.errors import InputError, blaming
from annotation.formats.pictures import open_labels
from annotation.geometry import Segmentation
from annotation.geometry.raster import Pixels, encoded
from annotation.sources import Source, sources_in

MAX_OBJECTS = 1000


class Salient(NamedTuple):
    source: Source
    # One RLE for each connected component. Pixels that meet at a corner are connected.
    segmentations: list[Segmentation]
    width: int
    height: int


def read_salient(mask_folder: Path, photo_folder: Path) -> list[Salient]:
    """Every photo that has a mask. A photo without one is unknown, not empty, and is passed over."""
    masks, photos = _by_stem(mask_folder), _by_stem(photo_folder)
    stems = [stem for stem in photos if stem in masks]
    if not stems:
        raise InputError(f"No mask in {mask_folder} is named like a photo in {photo_folder}.")
    return [_salient(_only(masks[stem]), _only(photos[stem])) for stem in stems]


def _by_stem(folder: Path) -> dict[str, list[Source]]:
    index = defaultdict(list)
    for source in sources_in([folder]):
        index[PurePosixPath(source.name).stem.casefold()].append(source)
    return index


def _only(sources: list[Source]) -> Source:
    if len(sources) > 1:
        raise InputError(f"{sources[0].name} and {sources[1].name} have one stem, so neither can be paired.")
    return sources[0]


def _salient(mask: Source, photo: Source) -> Salient:
    from scipy import ndimage

    from annotation.images.pixels import examine

    pixels = white_in(np.asarray(open_labels(mask).convert("L")))
    height, width = pixels.shape
    with blaming(photo.name):
        upright = examine(photo.read())
    if (upright.width, upright.height) != (width, height):
        raise InputError(
            f"{mask.name} is {width} by {height} pixels, "
            f"but {photo.name} is {upright.width} by {upright.height}."
        )
    labels, count = ndimage.label(pixels, np.ones((3, 3)))
    if count > MAX_OBJECTS:
        raise InputError(f"{mask.name} has more than the limit of {MAX_OBJECTS:,} separate parts.")
    return Salient(photo, [encoded(labels == label) for label in range(1, count + 1)], width, height)


def white_in(grey: NDArray[np.uint8]) -> Pixels:
    """A mask saved as zeros and ones looks black, but is not empty."""
    return grey > (0 if grey.max() == 1 else 128)
