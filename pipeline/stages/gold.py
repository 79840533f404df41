"""What stages make gold from, and what they make."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TypeVar

import shapely
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.geometry.polygons import bridged_rings
from annotation.models import Mask
from annotation.scenes import Region
from pipeline.stages.masks import ShownMask, shown
from pipeline.stages.messages import Box, Message, Point

T = TypeVar("T")

# Nobody is marked down over an object smaller than this.
FAIR_AREA = 200
# How far, in pixels, a click may lie from an object and still mean it.
REACH = 3


@dataclass(eq=False)
class TrustedObject:
    category: int
    segmentation: geometry.Segmentation

    @cached_property
    def shape(self) -> BaseGeometry:
        return geometry.to_shapely(self.segmentation)


@dataclass
class Trusted:
    """What is established about one image. Of a category in neither set, more may be there."""

    width: int
    height: int
    objects: list[TrustedObject] = field(default_factory=list)
    complete: set[int] = field(default_factory=set)
    absent: set[int] = field(default_factory=set)
    # Whether every category of the vocabulary is known to be either present or absent.
    searched: bool = False
    smallest_object: int = 0
    # Whether the project's objects are boxed, not clicked.
    boxed: bool = False
    # Its amodal scene, nearest first, if it has one.
    regions: list[Region] = field(default_factory=list)
    # Absent categories that other trusted images hold, which makes them natural things to ask about.
    decoys: list[int] = field(default_factory=list)

    @cached_property
    def by_category(self) -> dict[int, list[TrustedObject]]:
        grouped: dict[int, list[TrustedObject]] = {}
        for each in self.objects:
            grouped.setdefault(each.category, []).append(each)
        return grouped

    @cached_property
    def frame(self) -> BaseGeometry:
        return shapely.box(0, 0, self.width, self.height)

    def fair(self, objects: list[TrustedObject]) -> list[TrustedObject]:
        """The objects that a careful worker can be expected to see and is asked to outline."""
        return [
            each
            for each in objects
            if each.shape.intersection(self.frame).area >= max(FAIR_AREA, self.smallest_object**2)
        ]

    def point_on(self, target: TrustedObject, random: Random) -> Point:
        """Somewhere that a person might click for this object."""
        others = [each.shape for each in self.by_category[target.category] if each is not target]
        return near_middle(widest_disc(target.shape.intersection(self.frame), others), random)

    def as_marked(self, at: Point, mask: ShownMask, random: Random) -> tuple[Point, Box | None]:
        if not self.boxed:
            return at, None
        x, y, width, height = mask.bbox

        def loosely(start: float, length: float, limit: int) -> tuple[float, float]:
            """Workers' boxes are never exact."""
            before, after = (random.uniform(-0.01, 0.05) * length for _ in range(2))
            low = round(max(start - before, 0), 2)
            return low, round(min(start + length + after, limit) - low, 2)

        (x, width), (y, height) = loosely(x, width, self.width), loosely(y, height, self.height)
        return Point(x + width / 2, y + height / 2), (x, y, width, height)

    def show(self, shape: BaseGeometry) -> ShownMask:
        """A shape exactly as it would be shown had a worker drawn it."""
        drawn = geometry.make_shape(geometry.parts_of(bridged_rings(shape)), self.width, self.height)
        return shown(Mask(segmentation=drawn.segmentation, area=drawn.area, bbox=drawn.bbox))

    def show_all(self, objects: list[TrustedObject]) -> list[ShownMask]:
        return sorted((self.show(each.shape) for each in objects), key=lambda mask: mask.label)


class Key(Struct, omit_defaults=True):
    """What an answer is marked against, besides the solution."""

    # Whether the laziest answer is the right one.
    easy: bool
    why: str
    # The objects that a right answer finds or outlines.
    sought: list[ShownMask] = []
    # Those that the view gives already, and that a right answer keeps.
    others: list[ShownMask] = []
    absent: list[int] = []
    # Whether the view and the objects sought are all that there is.
    complete: bool = False
    # The image's width and height.
    size: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class GoldItem:
    # Items with one subject give each other away, so a worker gets only one of them.
    subject: object
    category: int | None
    view: Message
    solution: Message
    key: Key
    # Real tasks like it go to trusted workers only, so it must too.
    contested: bool = False


def widest_disc(shape: BaseGeometry, others: list[BaseGeometry]) -> tuple[float, float, float]:
    """The centre and radius of the largest disc on a shape that is on none of the others."""
    own = shape.difference(shapely.union_all(others))
    widest = max(shapely.get_parts(own if own.area else shape), key=lambda part: part.area)
    radius = shapely.maximum_inscribed_circle(widest, 0.2)
    x, y = radius.coords[0]
    return x, y, radius.length


def near_middle(disc: tuple[float, float, float], random: Random) -> Point:
    x, y, radius = disc
    angle, distance = random.uniform(0, math.tau), 0.8 * radius * math.sqrt(random.random())
    return Point(x + distance * math.cos(angle), y + distance * math.sin(angle))


def hits(point: Point, mask: ShownMask) -> bool:
    return bool(geometry.to_shapely(mask.rings).distance(shapely.Point(point.x, point.y)) <= REACH)


def some(items: Sequence[T], most: int, random: Random) -> list[T]:
    return random.sample(items, min(len(items), most))
