"""Reading “CVAT for images” XML, an image at a time. A file that defines entities is refused."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from xml.etree.ElementTree import Element, ParseError

import msgspec
import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw, reading
from annotation.formats.drawings import Drawing, DrawingsFile, no_area
from annotation.formats.records import BadRecord, Id, ImageRecord, read_image
from annotation.formats.scanner import MAX_CHARACTERS, MAX_RECORD
from annotation.geometry import Rle, Segmentation
from annotation.geometry.figures import box_ring, ellipse_ring, patch_rle
from annotation.sources import Source

WITH_AREA = ("polygon", "box", "ellipse", "mask")
# The types of label that may be drawn with those.
OUTLINE_LABELS = ("any", "polygon", "rectangle", "ellipse", "mask")
MAX_ELEMENTS = 500_000


class CvatFile(DrawingsFile):
    """An image's id is its name, and a shape's is its place in the image, from 1."""

    format = "CVAT"

    def __init__(self, document: Document) -> None:
        super().__init__(document.name)
        self._document = document
        self._places: dict[Id, int] = {}
        for label in document.fields["labels"]:
            self.add_label(label)
        for place, raw in zip(document.images, document.records(document.images), strict=True):
            # A project's export has a folder for each subset.
            name = "/".join(filter(None, [raw.get("subset"), raw["name"]])) if raw.get("name") else ""
            try:
                self.add_image(read_image(raw | {"id": name, "file_name": name}), _drawings(raw))
                self._places[name] = place
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord("image", name or raw.get("id"), str(error)))

    def drawings(self, id: Id) -> list[Drawing]:
        return _drawings(next(self._document.records([self._places[id]])))


@contextmanager
def open_cvat(source: Source) -> Iterator[CvatFile]:
    with TemporaryFile() as spool:
        document = Document(source.name, spool, {"labels": []})
        with reading(source) as file:
            try:
                _fill(document, file)
            except DefusedXmlException as error:
                raise InputError("It defines XML entities, which CVAT never does.") from error
            except (ParseError, ValueError, LookupError) as error:
                raise InputError(f"It is not well-formed XML: {error}.") from error
        yield CvatFile(document)


class _Limited:
    """The limits of a JSON file. They apply as it is read, since the parser holds a whole element at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._total = self.in_image = 0

    def read(self, size: int = 1) -> bytes:
        # The parser starts a cut tag again with each piece, so pieces grow with it.
        data = self._file.read(max(size, min(self.in_image, MAX_RECORD - self.in_image)))
        self._total += len(data)
        self.in_image += len(data)
        if self._total > MAX_CHARACTERS:
            raise InputError(f"It is larger than the limit of {MAX_CHARACTERS // 1024**3} GB.")
        if self.in_image > MAX_RECORD:
            raise InputError(f"One image's XML is past the limit of {MAX_RECORD // 1024**2} MB.")
        return data


def _fill(document: Document, file: IO[bytes]) -> None:
    limited = _Limited(file)
    events = iterparse(limited, ("start", "end"))
    _, root = next(events)
    if root.tag != "annotations":
        raise InputError("The only XML that is read is “CVAT for images”, and this is another kind.")
    elements = 0
    for event, element in events:
        if element.tag == "track":
            raise InputError("It holds video tracks. Export it from CVAT again as “CVAT for images 1.1”.")
        if event == "start":
            if (elements := elements + 1) > MAX_ELEMENTS:
                raise InputError(f"One image's XML is past the limit of {MAX_ELEMENTS:,} elements.")
            continue
        if element.tag == "label" and element.findtext("type", "any") in OUTLINE_LABELS:
            # A skeleton's joints are labels too.
            if not element.findtext("parent"):
                document.fields["labels"].append(element.findtext("name", ""))
        elif element.tag == "image":
            shapes = [_shape(child) for child in element if child.tag != "tag"]
            document.add("images", {**element.attrib, "shapes": shapes})
            root.clear()
            limited.in_image = elements = 0


def _shape(element: Element) -> Raw:
    crowd = any(
        each.get("name") in ("is_crowd", "iscrowd") and (each.text or "").strip().lower() in ("true", "1")
        for each in element.findall("attribute")
    )
    return {**element.attrib, "kind": element.tag, "crowd": crowd}


def _drawings(image: Raw) -> list[Drawing]:
    return [
        Drawing(
            number,
            shape.get("label", ""),
            partial(_draw, shape),
            None if shape.get("group_id", "0") in ("0", "") else shape["group_id"],
            shape["kind"] in WITH_AREA,
            shape["crowd"],
        )
        for number, shape in enumerate(image["shapes"], 1)
    ]


def _draw(shape: Raw, image: ImageRecord) -> Segmentation:
    angle = _number(shape, "rotation") if "rotation" in shape else 0
    match shape["kind"]:
        case "polygon":
            return [_numbers(shape, "points")]
        case "box":
            left, top, right, bottom = (_number(shape, key) for key in ("xtl", "ytl", "xbr", "ybr"))
            return [box_ring(left, top, right, bottom, angle)]
        case "ellipse":
            x, y, radius_x, radius_y = (_number(shape, key) for key in ("cx", "cy", "rx", "ry"))
            return [ellipse_ring(x, y, radius_x, radius_y, angle)]
        case "mask":
            return _mask(shape, image)
    raise no_area(shape["kind"])


def _mask(shape: Raw, image: ImageRecord) -> Rle:
    """Its runs go along the rows of its own box, background first."""
    runs, width, height = _numbers(shape, "rle"), _number(shape, "width"), _number(shape, "height")
    if not (0 < width <= 2 * image.width and 0 < height <= 2 * image.height):
        raise InputError("Its box is empty, or far larger than the image.")
    if not all(run >= 0 and run.is_integer() for run in runs) or sum(runs) != int(width) * int(height):
        raise InputError(f"Its runs do not fill its box of {width:g} by {height:g} pixels.")
    patch = np.repeat(np.arange(len(runs)) % 2 == 1, np.array(runs, int)).reshape(int(height), int(width))
    return patch_rle(patch, _number(shape, "left"), _number(shape, "top"), image.width, image.height)


def _numbers(shape: Raw, key: str) -> list[float]:
    try:
        return [float(text) for text in re.split("[,;]", shape[key].rstrip("; "))]
    except (KeyError, ValueError) as error:
        raise InputError(f"Its “{key}” is missing, or is not made of numbers.") from error


def _number(shape: Raw, key: str) -> float:
    first, *others = _numbers(shape, key)
    if others:
        raise InputError(f"Its “{key}” is not one number.")
    return first
