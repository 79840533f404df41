"""What stands in a still life. Each thing is a solid turned about its axis, from -1 at the top to 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

Field = NDArray[np.float64]
Colour = tuple[int, int, int]

STALK = (84, 56, 30)
WHITE = (245, 242, 235)


@dataclass(frozen=True)
class Thing:
    name: str
    # Half its length in pixels, and its radius along the axis in those units.
    size: float
    radius: Callable[[Field], Field]
    colours: Sequence[Colour]
    # Stretches of the axis that have another colour.
    bands: Sequence[tuple[float, float, Colour]] = ()
    # In degrees. A thing lies at about this tilt, give or take its sway.
    tilt: float = 0
    sway: float = 15
    bend: float = 0
    gloss: float = 0.35
    roughness: float = 0


def _oval(along: Field, middle: float = 0, length: float = 1) -> Field:
    return np.sqrt(np.clip(1 - ((along - middle) / length) ** 2, 0, None))


def _stalked(along: Field, top: float, width: Field) -> Field:
    body = width * _oval(along, (1 + top) / 2, (1 - top) / 2) ** 0.8
    return np.maximum(body, np.where(along < 0, 0.035, 0))


def _apple(along: Field) -> Field:
    return _stalked(along, -0.72, 0.93 - 0.1 * along)


def _pear(along: Field) -> Field:
    return _stalked(
        along, -0.76, CubicSpline([-1, -0.6, -0.25, 0.4, 1], [0.4, 0.36, 0.37, 0.62, 0.75])(along)
    )


def _egg(along: Field) -> Field:
    return _oval(along) * (0.74 + 0.1 * along)


def _lemon(along: Field) -> Field:
    return np.maximum(0.68 * _oval(along, length=0.9) ** 1.15, 0.26 * _oval(along))


def _banana(along: Field) -> Field:
    return np.maximum(0.19 * _oval(along, 0.06, 0.92) ** 0.8, 0.04)


def _bottle(along: Field) -> Field:
    shoulder = 0.09 * (1 + np.tanh((along + 0.38) * 7))
    return np.asarray((0.095 + shoulder) * _oval(np.maximum(along, 0.94), 0.94, 0.0601) ** 0.4)


THINGS = [
    Thing("apple", 62, _apple, [(196, 32, 38), (140, 186, 52)], [(-2, -0.72, STALK)], gloss=0.5),
    Thing("pear", 78, _pear, [(186, 192, 70), (204, 176, 72)], [(-2, -0.76, STALK)], roughness=0.02),
    Thing("orange", 54, _oval, [(250, 138, 20)], roughness=0.07),
    Thing("lemon", 56, _lemon, [(250, 218, 48)], tilt=90, roughness=0.06),
    Thing("egg", 42, _egg, [(226, 178, 136), WHITE], tilt=80, gloss=0.08),
    Thing("ball", 60, _oval, [(36, 100, 210), (20, 156, 140)], [(-0.22, 0.22, WHITE)], sway=70, gloss=0.7),
    Thing(
        "banana",
        118,
        _banana,
        [(246, 208, 62)],
        [(-2, -0.86, STALK), (0.95, 2, STALK)],
        tilt=90,
        bend=-0.36,
        gloss=0.12,
    ),
    Thing(
        "bottle",
        140,
        _bottle,
        [(30, 104, 62), (116, 62, 22)],
        [(-2, -0.84, (190, 160, 80)), (0.1, 0.66, WHITE)],
        sway=0,
        gloss=0.8,
    ),
]
