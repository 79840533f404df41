"""From the model's logits to a polygon that a person can edit."""

import zlib
from bisect import bisect_left

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image as Picture
from scipy import ndimage
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.geometry.raster import encoded
from annotation.measures import overlap
from pipeline.assist.windows import SIDE, Window

Logits = NDArray[np.float32]

# A part or hole is a speck below this share of the largest part.
SPECK = 0.03
FAITHFUL_IOU = 0.975
# In traced pixels. The least still turns a staircase into a line.
TOLERANCES = (0.75, 1, 1.3, 1.7, 2.2, 3, 4, 6)
BACKGROUND = -10
# The furthest that a corner is moved off the grid, in pixels of the photo.
SLIDE = 0.5


def outline_of(logits: Logits, window: Window) -> BaseGeometry:
    """In pixels of the photo. It is empty if the model found nothing."""
    scale = min(1, SIDE / max(window.width, window.height))
    width, height = max(1, round(window.width * scale)), max(1, round(window.height * scale))
    pixels = np.asarray(Picture.fromarray(logits).resize((width, height), Picture.Resampling.BILINEAR)) > 0
    if not pixels.any():
        return shapely.Polygon()
    [(rows, columns)] = ndimage.find_objects(pixels.view(np.uint8))
    traced = geometry.to_shapely(encoded(_without_specks(pixels[rows, columns]).astype(np.uint8)))
    across, down = window.width / width, window.height / height
    placing = [across, 0, 0, down, window.x + columns.start * across, window.y + rows.start * down]
    return affine_transform(_simplified(traced), placing)


def parts_of(outline: BaseGeometry, window: Window) -> geometry.Parts:
    """Off the pixel grid, as people draw. Whole numbers would tell real work's masks from gold's."""
    parts = [
        [np.array(ring.coords[:-1]) for ring in (part.exterior, *part.interiors)]
        for part in shapely.get_parts(outline)
    ]
    slid = [[_slid(ring, window).round(2) for ring in part] for part in parts]
    valid = shapely.MultiPolygon([(outer, holes) for outer, *holes in slid]).is_valid
    return [[ring.round(2).ravel().tolist() for ring in part] for part in (slid if valid else parts)]


def moved(logits: Logits, source: Window, target: Window) -> Logits:
    """The same mask as seen through another window."""
    if source == target:
        return logits
    picture = Picture.fromarray(logits)
    across, down = picture.width / source.width, picture.height / source.height
    left, top = (target.x - source.x) * across, (target.y - source.y) * down
    extent = (left, top, left + target.width * across, top + target.height * down)
    return np.array(
        picture.transform(
            picture.size, Picture.Transform.EXTENT, extent, Picture.Resampling.BILINEAR, fillcolor=BACKGROUND
        )
    )


def _slid(ring: NDArray[np.float64], window: Window) -> NDArray[np.float64]:
    """Each corner moves along the outline, which keeps its area. Those on the window's edge stay there."""
    along = np.roll(ring, -1, axis=0) - np.roll(ring, 1, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    low, high = (window.x, window.y), (window.x + window.width, window.y + window.height)
    inside = ((ring > np.add(low, SLIDE)) & (ring < np.subtract(high, SLIDE))).all(axis=1, keepdims=True)
    # Seeded by the ring, so that the same clicks give the same polygon.
    steps = np.random.default_rng(zlib.crc32(ring.tobytes())).uniform(-SLIDE, SLIDE, (len(ring), 1))
    slid: NDArray[np.float64] = ring + inside * steps * along
    return slid


def _without_specks(pixels: NDArray[np.bool_]) -> NDArray[np.bool_]:
    parts, _ = ndimage.label(pixels)
    sizes = np.bincount(parts.ravel())
    least = SPECK * sizes[1:].max()
    kept = pixels & (sizes >= least)[parts]
    # The padding joins all that is outside into the first gap.
    gaps, _ = ndimage.label(np.pad(~kept, 1, constant_values=True))
    tiny = np.bincount(gaps.ravel()) < least
    tiny[1] = False
    filled: NDArray[np.bool_] = kept | tiny[gaps[1:-1, 1:-1]]
    return filled


def _simplified(traced: BaseGeometry) -> BaseGeometry:
    def strays(tolerance: float) -> bool:
        simple = traced.simplify(tolerance)
        return not simple.is_valid or overlap(simple, traced) < FAITHFUL_IOU

    simple = traced.simplify(TOLERANCES[bisect_left(TOLERANCES, True, lo=1, key=strays) - 1])
    return simple if simple.is_valid else traced
