"""Grouping fingerprints without comparing every pair.

Each is boiled down to a sketch of its coarse shapes, and filed in the few cells that it is nearest to. Each
then looks up sketches of its own crops, in one cell apiece, and only the closest finds are compared in full.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from annotation.duplicates.fingerprints import SIDE, Floats, Pixels, is_crop, window

Indices = NDArray[np.intp]

# Any crop of up to a tenth a side is close to one of these.
CROPS = np.array([(0, 0, 0, 0), *product((0.025, 0.08), repeat=4)]).reshape(-1, 2, 2)
FREQUENCIES = 7
LEAST_LIKENESS = 0.75
CELLS_PER_SKETCH = 6
CANDIDATES = 3
AT_ONCE = 4096
LOOKUPS_AT_ONCE = 256

_WAVES = np.cos(np.pi * np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE)
# Photos are strongest in their lowest frequencies. This evens them out, and drops the mean.
_WEIGHTS = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES))).astype(np.float32)


def find_groups(prints: Pixels) -> list[list[int]]:
    """The positions of the fingerprints that match, directly or through one another."""
    if not len(prints):
        return []
    index = Index(prints)
    groups = DisjointSet(range(len(prints)))
    labels = asking = np.arange(len(prints))
    # A photo's closest finds may all be in its own group, so groups that grew look again, beyond themselves.
    while len(asking):
        grown = []
        for batch in _batches(asking, AT_ONCE):
            for original, copy, crop in index.candidates(batch, labels):
                if not groups.connected(original, copy) and is_crop(prints[copy], prints[original], crop):
                    groups.merge(original, copy)
                    grown.append(original)
        labels = np.array([groups[position] for position in range(len(prints))])
        asking = np.flatnonzero(np.isin(labels, labels[grown]))
    return sorted(sorted(group) for group in groups.subsets() if len(group) > 1)


class Index:
    def __init__(self, prints: Pixels) -> None:
        self.prints = prints
        self.sketches = np.concatenate(
            [_sketches(prints[batch], CROPS[0]) for batch in _batches(np.arange(len(prints)), AT_ONCE)]
        )
        # Centres drawn from the sketches themselves make cells smallest where photos are most alike.
        count = min(len(prints), 3 * math.isqrt(len(prints)))
        self.centres = np.random.default_rng(0).choice(self.sketches, count, replace=False)
        homes = min(CELLS_PER_SKETCH, count)
        cells = np.concatenate(
            [
                np.argpartition(self.sketches[batch] @ self.centres.T, -homes)[:, -homes:].copy()
                for batch in _batches(np.arange(len(prints)), LOOKUPS_AT_ONCE)
            ]
        )
        self.members = {cell: places // homes for cell, places in _places(cells.ravel())}

    def candidates(self, batch: Indices, labels: Indices) -> Iterator[tuple[int, int, Floats]]:
        """For each of these, the few with another label that look most like a crop of it, and the crop."""
        prints = self.prints[batch]
        asked = np.stack([_sketches(prints, crop) for crop in CROPS], axis=1)
        likeness, found = self._nearest(
            asked.reshape(-1, FREQUENCIES**2), labels[batch].repeat(len(CROPS)), labels
        )
        likeness, found = likeness.reshape(len(batch), -1), found.reshape(len(batch), -1)
        for row in np.flatnonzero(likeness.max(axis=1) >= LEAST_LIKENESS):
            crops: dict[int, Floats] = {}
            for crop in np.argsort(-likeness[row]):
                if likeness[row, crop] >= LEAST_LIKENESS and len(crops) < CANDIDATES:
                    crops.setdefault(int(found[row, crop]), CROPS[crop])
            yield from ((int(batch[row]), copy, crop) for copy, crop in crops.items())

    def _nearest(self, asked: Floats, own_labels: Indices, labels: Indices) -> tuple[Floats, Indices]:
        likeness, found = np.zeros(len(asked)), np.zeros(len(asked), np.intp)
        # A picture of one colour has an empty sketch, and thousands of them would crowd one cell.
        live = np.flatnonzero(asked.any(axis=1))
        cells = np.full(len(asked), -1)
        for rows in _batches(live, LOOKUPS_AT_ONCE):
            cells[rows] = (asked[rows] @ self.centres.T).argmax(axis=1)
        for cell, places in _places(cells):
            if (members := self.members.get(cell)) is None:
                continue
            for rows in _batches(places, LOOKUPS_AT_ONCE):
                scores = asked[rows] @ self.sketches[members].T
                scores[own_labels[rows, None] == labels[members]] = 0
                likeness[rows], found[rows] = scores.max(axis=1), members[scores.argmax(axis=1)]
        return likeness, found


def _sketches(prints: Pixels, crop: Floats) -> Floats:
    """The low frequencies of this crop of each, as vectors of length 1, or 0 where there are none."""
    down, across = ((_WAVES @ window(margins)).astype(np.float32) for margins in crop)
    sketches = (down @ prints @ across.T * _WEIGHTS).reshape(len(prints), -1)
    lengths = np.linalg.norm(sketches, axis=1, keepdims=True)
    return np.asarray(sketches / np.where(lengths > SIDE**2, lengths, np.inf))


def _batches(positions: Indices, size: int) -> Iterator[Indices]:
    return (positions[start : start + size] for start in range(0, len(positions), size))


def _places(values: Indices) -> Iterator[tuple[int, Indices]]:
    """Each distinct value, and where it occurs."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)
