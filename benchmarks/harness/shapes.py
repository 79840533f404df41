"""The outline that benchmarks draw."""

import math

VERTICES = 60
_OFFSETS = [
    (radius * math.cos(angle), radius * math.sin(angle))
    for angle in (math.tau * n / VERTICES for n in range(VERTICES))
    for radius in [48 + 6 * math.sin(7 * angle)]
]


def ring_around(x: float, y: float) -> list[float]:
    return [round(value, 2) for dx, dy in _OFFSETS for value in (x + dx, y + dy)]
