"""A photo's fingerprint is a tiny grey copy of it. Two match if their detail agrees once they are aligned."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from annotation.images.pixels import upright

Pixels = NDArray[np.uint8]
Floats = NDArray[np.floating]

SIDE = 32
# In grey levels. With less detail than this, a picture is a blank or a gradient, and matches nothing.
LEAST_DETAIL = 1.0
LEAST_AGREEMENT = 0.95
ALIGNING_STEPS = 4
# How far alignment may move an edge, as a share of the side.
FARTHEST = 0.16
WHOLE = np.zeros(2)

_PLACES = (np.arange(SIDE) + 0.5) / SIDE


def fingerprint(data: bytes) -> bytes:
    return upright(data, 4 * SIDE).convert("L").resize((SIDE, SIDE), Image.Resampling.LANCZOS).tobytes()


def window(margins: Floats, blur: float = 0.7) -> Floats:
    """The matrix that cuts these two shares off the ends of an axis and stretches the rest to full size."""
    places = margins[0] + _PLACES * (1 - margins.sum())
    weights = np.exp(-0.5 * ((places[:, None] - _PLACES) * SIDE / blur) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


_SMOOTH, _BLURRED = window(WHOLE), window(WHOLE, blur=2)
_SLOPE = np.asarray(np.gradient(np.eye(SIDE), axis=0)) * SIDE


def is_crop(copy: Pixels, original: Pixels, margins: Floats) -> bool:
    """Whether `copy` shows `original` less about these margins: top and bottom, then left and right."""
    target = _SMOOTH @ copy @ _SMOOTH.T
    wanted = _detail(target)
    if wanted.std() < LEAST_DETAIL:
        return False
    for _ in range(ALIGNING_STEPS):
        seen = window(margins[0]) @ original @ window(margins[1]).T
        found = _detail(seen)
        if found.std() >= LEAST_DETAIL and np.corrcoef(found, wanted)[0, 1] >= LEAST_AGREEMENT:
            return True
        margins = np.clip(margins + _correction(seen, target), -FARTHEST / 2, FARTHEST)
    return False


def _detail(picture: Floats) -> Floats:
    """What is left without the broad light and shade, which unrelated photos often share."""
    detail = (picture - _BLURRED @ picture @ _BLURRED.T)[2:-2, 2:-2].ravel()
    # Compressed, so that one strong edge, such as a frame or a horizon, cannot make a match alone.
    return np.asarray(np.arcsinh(detail / 4) * 4)


def _correction(seen: Floats, target: Floats) -> Floats:
    """One Gauss-Newton step on the margins. Brightness and contrast are free to differ."""
    down, across, rows = _SLOPE @ seen, seen @ _SLOPE.T, _PLACES[:, None]
    effects = [down * (1 - rows), -down * rows, across * (1 - _PLACES), -across * _PLACES]
    terms = np.stack([*effects, seen, np.ones_like(seen)]).reshape(6, -1)
    step = np.linalg.lstsq(terms @ terms.T, terms @ (target - seen).ravel())[0]
    return np.asarray(step[:4].reshape(2, 2))
