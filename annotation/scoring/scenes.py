"""Reading amodal truth, and the proposals to score against it."""

import math
import re
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import msgspec
from hotcoco import mask as coco

from annotation.errors import InputError, blaming
from annotation.geometry import Rle
from annotation.scoring.files import Id, Image, image_named, keyed, read_json
from annotation.scoring.masks import Runs, areas_of, as_rle

PROPOSALS = "a list of proposals, each with image_id, score and segmentation, or a COCOA file"
# COCOA writes its one ring flat.
Outline = list[float | list[float]] | Runs


class _Region(msgspec.Struct):
    segmentation: Outline
    stuff: bool | int = msgspec.field(default=False, name="isStuff")
    occlude_rate: float | None = None
    area: float | None = None
    order: int | None = None
    score: float = 1


class _Annotation(msgspec.Struct):
    image_id: Id
    regions: list[_Region]
    depth_constraint: str | None = None


class _File(msgspec.Struct):
    annotations: list[_Annotation]
    images: list[Image] = []


class _Proposal(msgspec.Struct, gc=False):
    image_id: Id
    segmentation: Outline
    score: float
    whole: Outline | None = msgspec.field(default=None, name="amodalMask")
    order: float | None = None


@dataclass(slots=True)
class Shape:
    rle: Rle
    area: float
    # Lower is nearer.
    order: float | None
    score: float = 1
    stuff: bool = False
    occlusion: float = 0


@dataclass
class Scene:
    image: Image
    regions: list[Shape]
    # Places of regions that overlap, the nearer first.
    pairs: list[tuple[int, int]]
    proposals: list[Shape] = field(default_factory=list)


def read_scenes(truth_path: Path, proposals_path: Path) -> list[Scene]:
    truth: _File = read_json(truth_path, _File, "COCOA truth")
    proposals: list[_Proposal] | _File = read_json(proposals_path, list[_Proposal] | _File, PROPOSALS)
    with blaming(truth_path.name):
        images = keyed(((image.id, image) for image in truth.images), "image with the id")
        scenes = {}
        for id, annotation in _first_of_each(truth).items():
            with blaming(f"the annotation of image {id!r}"):
                scenes[id] = _scene(annotation, image_named(id, images))
    if isinstance(proposals, _File):
        proposals = [
            _Proposal(id, each.segmentation, each.score, order=_order(each, place))
            for id, annotation in _first_of_each(proposals).items()
            for place, each in enumerate(annotation.regions)
        ]
    with blaming(proposals_path.name):
        rles = []
        for place, each in enumerate(proposals):
            with blaming(f"proposal [{place}]"):
                rles.append(_rle(each.whole or each.segmentation, image_named(each.image_id, images)))
                if not math.isfinite(each.score + (each.order or 0)):
                    raise InputError("Its score and order must be finite numbers.")
        areas = areas_of(rles, lambda place: f"proposal [{place}]").tolist()
    for each, rle, area in zip(proposals, rles, areas, strict=True):
        if each.image_id in scenes:
            scenes[each.image_id].proposals.append(Shape(rle, area, each.order, each.score))
    return list(scenes.values())


def _first_of_each(file: _File) -> dict[Id, _Annotation]:
    """Where several people annotated an image, amodalAPI reads the first."""
    first: dict[Id, _Annotation] = {}
    for annotation in file.annotations:
        first.setdefault(annotation.image_id, annotation)
    return first


def _order(region: _Region, place: int) -> int:
    return place + 1 if region.order is None else region.order


def _rle(outline: Outline, image: Image) -> Rle:
    if isinstance(outline, dict):
        return as_rle(outline, image)
    flat = [number for number in outline if not isinstance(number, list)]
    return as_rle([ring for ring in (flat, *outline) if isinstance(ring, list) and ring], image)


def _scene(annotation: _Annotation, image: Image) -> Scene:
    shapes = []
    for place, region in enumerate(annotation.regions):
        with blaming(f"region [{place}]"):
            if region.occlude_rate is None:
                raise InputError("It has no occlude_rate.")
            rle = _rle(region.segmentation, image)
            pixels = float(areas_of([rle], lambda _: "segmentation")[0])
        area = pixels if region.area is None else region.area
        shapes.append(Shape(rle, area, _order(region, place), 1, bool(region.stuff), region.occlude_rate))
    places = keyed(((shape.order, place) for place, shape in enumerate(shapes)), "region of order")
    if annotation.depth_constraint is None:
        nearest_first = combinations([places[order] for order in sorted(places)], 2)
        return Scene(image, shapes, [(i, j) for i, j in nearest_first if _overlap(shapes[i], shapes[j])])
    pairs = []
    for text in filter(str.strip, annotation.depth_constraint.split(",")):
        orders = re.fullmatch(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*", text)
        if not orders or not all(int(order) in places for order in orders.groups()):
            raise InputError(f"{text[:20]!r} in its depth_constraint does not name two of its regions.")
        pairs.append((places[int(orders[1])], places[int(orders[2])]))
    return Scene(image, shapes, pairs)


def _overlap(a: Shape, b: Shape) -> bool:
    return bool(coco.area(coco.merge([a.rle, b.rle], intersect=True)))
