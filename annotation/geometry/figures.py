"""The boxes, ellipses and painted patches of other tools, as rings and RLE. Angles are degrees, clockwise."""

import math

import numpy as np

from annotation.errors import InputError
from annotation.geometry.polygons import Points
from annotation.geometry.raster import Pixels, Ring, Rle, encoded
from annotation.geometry.shapes import MAX_LENGTH

# The ring's area is within 0.2% of the ellipse's.
ELLIPSE_POINTS = 64


def box_ring(
    left: float,
    top: float,
    right: float,
    bottom: float,
    angle: float = 0,
    pivot: tuple[float, float] | None = None,
) -> Ring:
    """It turns about its centre, unless a pivot is given."""
    _check(left, top, right, bottom, angle)
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)
    return _turned(corners, angle, pivot or ((left + right) / 2, (top + bottom) / 2))


def ellipse_ring(x: float, y: float, radius_x: float, radius_y: float, angle: float = 0) -> Ring:
    _check(x, y, radius_x, radius_y, angle)
    steps = np.linspace(0, math.tau, ELLIPSE_POINTS, endpoint=False)
    rim = np.column_stack([x + radius_x * np.cos(steps), y + radius_y * np.sin(steps)])
    return _turned(rim, angle, (x, y))


def patch_rle(patch: Pixels, left: float, top: float, width: int, height: int) -> Rle:
    """A patch placed on an image, and cut at its border."""
    _check(left, top)
    x, y = int(left), int(top)
    pixels = np.zeros((height, width), bool, order="F")
    covered = pixels[max(y, 0) : max(y + patch.shape[0], 0), max(x, 0) : max(x + patch.shape[1], 0)]
    covered[:] = patch[max(-y, 0) :, max(-x, 0) :][: covered.shape[0], : covered.shape[1]]
    return encoded(pixels)


def _check(*numbers: float) -> None:
    if not all(abs(number) <= MAX_LENGTH for number in numbers):
        raise InputError(f"Every coordinate must be a number from -{MAX_LENGTH:,} to {MAX_LENGTH:,}.")


def _turned(points: Points, angle: float, pivot: tuple[float, float]) -> Ring:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return list(((points - pivot) @ np.array([[cos, sin], [-sin, cos]]) + pivot).ravel().tolist())
