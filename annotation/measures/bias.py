"""How easily an image gives its objects away, after Li, Zhang and Li's MTMS300."""

from collections.abc import Sequence

import numpy as np
from hotcoco import mask as coco
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.color import rgb2lab
from skimage.segmentation import felzenszwalb

from annotation.geometry import Segmentation, rle_of
from annotation.geometry.raster import Pixels, pixels_of

LAB_RANGES = ((0, 100), (-128, 128), (-128, 128))
LAB_BINS = 32
SUPERPIXEL_SIZE = (400, 400)


def foreground(segmentations: Sequence[Segmentation], width: int, height: int) -> Pixels:
    """The union of one or more masks."""
    return pixels_of(coco.merge([rle_of(each, width, height) for each in segmentations]), width, height)


def count_objects(mask: Pixels) -> int:
    """Connected components. Pixels that touch at a corner are connected."""
    return int(ndimage.label(mask.T, np.ones((3, 3)))[1])


def shrunk(mask: Pixels, size: tuple[int, int]) -> NDArray[np.float64]:
    """For each cell of a grid of this width and height, the share that the mask covers."""
    # Masks are stored by column, so the transpose needs no copy.
    turned = Image.fromarray(mask.T * np.uint8(255)).resize(size[::-1], Image.Resampling.BOX)
    return np.asarray(turned, np.float64).T / np.float64(255)


def colour_contrast(photo: Image.Image, mask: Pixels) -> float | None:
    """The chi-square distance between the histograms inside and outside the mask, averaged over L, a and b.

    It is 0 for the same colours and 1 for none in common, and None if either side is empty.
    """
    if mask.all() or not mask.any():
        return None
    lab = rgb2lab(np.asarray(photo.convert("RGB")))
    distances = []
    for channel, (low, high) in enumerate(LAB_RANGES):
        # Bins are centred on their values. Grey is 0 in a and b, and an edge there would split it by noise.
        bins = np.rint((lab[..., channel] - low) / (high - low) * LAB_BINS).astype(np.intp)
        inside, outside = (
            np.bincount(bins[side], minlength=LAB_BINS + 1) / side.sum() for side in (mask, ~mask)
        )
        used = inside + outside > 0
        distances.append(((inside - outside)[used] ** 2 / (inside + outside)[used]).sum() / 2)
    return float(np.mean(distances))


def count_superpixels(photo: Image.Image) -> int:
    pixels = np.asarray(photo.convert("RGB").resize(SUPERPIXEL_SIZE, Image.Resampling.BILINEAR))
    return int(felzenszwalb(pixels, scale=500, sigma=1, min_size=50).max()) + 1


def entropy(photo: Image.Image) -> float:
    """Of its grey levels, in bits: 0 to 8."""
    return abs(photo.convert("L").entropy())
