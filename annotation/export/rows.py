"""A dataset as plain rows, which a snapshot reads and formats write."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from annotation.geometry import Rle, Segmentation, rle_of


class CategoryRow(NamedTuple):
    id: int
    number: int
    name: str
    synset: str
    synonyms: list[str]
    definition: str
    supercategory: str
    merged_into: int | None
    stuff: bool
    retired: bool
    imported_id: int | None
    # As it was imported, or empty.
    frequency: str


class ImageRow(NamedTuple):
    id: int
    name: str
    file: str
    lossy: bool
    publishable: bool
    width: int
    height: int
    licence: str
    credit: str
    sha256: str
    # The lowest image id among its near-duplicates and itself, if it has any.
    group: int | None


class MaskRow(NamedTuple):
    # The category's number.
    category: int
    # JSON text, which most masks carry from the database to the file without being parsed.
    segmentation: str
    bbox: str
    area: float
    crowd: bool
    # Its region's, if it is in a scene.
    depth: int | None
    stuff: bool

    @property
    def is_rle(self) -> bool:
        return self.segmentation.startswith("{")

    def parsed(self) -> Segmentation:
        segmentation: Segmentation = msgspec.json.decode(self.segmentation)
        return segmentation

    def rle(self, image: ImageRow) -> Rle:
        return rle_of(self.parsed(), image.width, image.height)


class RegionRow(NamedTuple):
    depth: int
    category: int
    stuff: bool
    # The whole outline.
    segmentation: Segmentation


class SharedEdgeRow(NamedTuple):
    # The depths of its two regions.
    nearer: int
    farther: int
    lines: list[list[float]]


@dataclass(slots=True)
class PairRow:
    # The category's number.
    category: int
    status: str
    exhaustive: bool | None
    witnesses: int
    # Accepted visible masks only.
    masks: list[MaskRow] = field(default_factory=list)
    # Whether an object is known to be there, and has no accepted mask.
    lacks_mask: bool = False


@dataclass(slots=True)
class SheetRow:
    status: str
    searched_through: int
    layered: bool
    image: ImageRow
    pairs: list[PairRow]
    # Category numbers.
    negatives: set[int]
    # Nearest first. Both are empty unless scenes were asked for.
    regions: list[RegionRow] = field(default_factory=list)
    shared_edges: list[SharedEdgeRow] = field(default_factory=list)
    # How much of each kind is missing above, because its category is retired.
    retired: Counter[str] = field(default_factory=Counter)

    @property
    def masks(self) -> list[MaskRow]:
        return [mask for pair in self.pairs for mask in pair.masks]
