"""What the files of drawing tools share: shapes with text labels, some of which are parts of one object."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from annotation.errors import InputError
from annotation.formats.records import AnnotationFile, AnnotationRecord, BadRecord, Content, Id, ImageRecord
from annotation.formats.terms import Term, match_key, tidied
from annotation.geometry import Segmentation, make_shape
from annotation.geometry.raster import area_of, bbox_of, encoded, pixels_of

MAX_SHAPES = 20_000


@dataclass(frozen=True, slots=True)
class Drawing:
    id: Id
    label: str
    # One ring, or RLE. It raises if the shape cannot be a mask.
    draw: Callable[[ImageRecord], Segmentation]
    # Drawings that share a label and a group are one object.
    group: Id | None = None
    # Whether its kind of shape outlines an object, as a point or a line does not.
    outlines: bool = True
    crowd: bool = False
    # Whether it marks an area that was left unlabelled, and so may hold objects of any category.
    unlabelled: bool = False


class DrawingsFile(AnnotationFile):
    """The categories are the labels that outline something, numbered as they come."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._category_ids: dict[str, int] = {}

    @abstractmethod
    def drawings(self, id: Id) -> Sequence[Drawing]:
        """Those of one of `images`."""

    def add_label(self, label: str) -> None:
        if match_key(label) not in self._category_ids:
            try:
                term = tidied(Term(label))
            except InputError:
                # Each shape that has it is listed when it is read.
                return
            self._category_ids[match_key(label)] = len(self.categories) + 1
            self.categories[len(self.categories) + 1] = term

    def add_image(self, image: ImageRecord, drawings: Sequence[Drawing]) -> None:
        if image.id in self.images:
            raise InputError("An earlier image has the same id.")
        if len(drawings) > MAX_SHAPES:
            raise InputError(f"It has more than the limit of {MAX_SHAPES:,} shapes.")
        self.images[image.id] = image
        self.has_annotations |= bool(drawings)
        for drawing in drawings:
            if drawing.outlines:
                self.add_label(drawing.label)

    def read(self, image: ImageRecord) -> Content:
        objects: dict[object, list[Drawing]] = {}
        for place, drawing in enumerate(self.drawings(image.id)):
            key = place if drawing.group is None else (match_key(drawing.label), drawing.group)
            objects.setdefault(key, []).append(drawing)
        content = Content(image)
        for parts in objects.values():
            self._add_object(parts, content)
        return content

    def _add_object(self, parts: list[Drawing], content: Content) -> None:
        """An object that lost a part is lost whole: the rest would be a wrong mask."""
        image, category = content.image, self._category_ids.get(match_key(parts[0].label))
        outlines = [part for part in parts if part.outlines]
        pieces = [piece for part in parts if (piece := self._drawn(part, image))]
        if outlines and len(pieces) == len(outlines):
            try:
                if category is None:
                    raise InputError("Its label is missing or too long.")
                crowd = any(part.crowd for part in parts)
                id = f"{outlines[0].id} of image {image.id}"
                content.objects.append(
                    AnnotationRecord(id, image.id, category, *_united(pieces, image), crowd)
                )
                return
            except InputError as error:
                self.bad_records.append(BadRecord("shape", outlines[0].id, str(error), image.id))
        if any(part.unlabelled for part in parts):
            content.lost.add(None)
        elif outlines or category:
            content.lost.add(category)

    def _drawn(self, part: Drawing, image: ImageRecord) -> Segmentation | None:
        try:
            return part.draw(image)
        except (InputError, msgspec.ValidationError) as error:
            self.bad_records.append(BadRecord("shape", part.id, str(error), image.id))
            return None


def no_area(kind: str) -> InputError:
    return InputError(f"A shape of the kind “{kind}” has no area, so it cannot be a mask.")


def flat(points: Iterable[Sequence[float]]) -> list[float]:
    return [number for point in points for number in point]


def _united(pieces: list[Segmentation], image: ImageRecord) -> tuple[Segmentation, float, list[float]]:
    """The object's segmentation, area and box: polygons, unless a piece is painted."""
    segmentations: list[Segmentation] = [piece for piece in pieces if isinstance(piece, dict)]
    if rings := [piece for piece in pieces if isinstance(piece, list)]:
        shape = make_shape(rings, image.width, image.height)
        if not segmentations:
            return shape.segmentation, shape.area, shape.bbox
        segmentations.append(shape.segmentation)
    pixels = np.zeros((image.height, image.width), bool, order="F")
    for segmentation in segmentations:
        pixels |= pixels_of(segmentation, image.width, image.height)
    rle = encoded(pixels)
    if not area_of(rle):
        raise InputError("It covers no pixel of the image.")
    return rle, area_of(rle), [*bbox_of(rle)]
