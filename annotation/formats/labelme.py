"""Reading labelme: one JSON file for each photo. Each is read again when needed, so memory stays flat."""

import base64
import io
import json
import math
import posixpath
from collections.abc import Sequence
from functools import partial
from typing import IO

import msgspec
import numpy as np

from annotation.errors import InputError
from annotation.formats.documents import Raw
from annotation.formats.drawings import Drawing, DrawingsFile, flat, no_area
from annotation.formats.pictures import open_labels
from annotation.formats.records import BadRecord, Id, ImageRecord, read_image
from annotation.geometry import Segmentation
from annotation.geometry.figures import box_ring, ellipse_ring, patch_rle
from annotation.sources import Source, clean_name

IGNORE, BACKGROUND = "__ignore__", "_background_"
WITHOUT_AREA = ("point", "points", "line", "linestrip")


class _Page(msgspec.Struct, rename="camel"):
    shapes: list[Raw]
    image_path: str
    image_data: str | None = None
    image_width: int | None = None
    image_height: int | None = None


class _Shape(msgspec.Struct):
    points: list[tuple[float, float]]
    mask: str | None = None


class LabelmeFile(DrawingsFile):
    """An image's id is the name of its JSON file, and a shape's is its place there, from 1."""

    format = "labelme"

    def __init__(self, name: str, pages: Sequence[Source], photos: Sequence[Source]) -> None:
        super().__init__(name)
        self._pages: dict[Id, Source] = {page.name: page for page in pages}
        self._photos = {clean_name(photo.name): photo for photo in photos}
        for source in pages:
            try:
                self._add_page(source)
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord("file", source.name, str(error)))
        self.photos = list(self._photos.values())

    def drawings(self, id: Id) -> list[Drawing]:
        return _drawings(_page(self._pages[id]))

    def _add_page(self, source: Source) -> None:
        page = _page(source)
        path = posixpath.join(posixpath.dirname(clean_name(source.name)), page.image_path.replace("\\", "/"))
        name = clean_name(posixpath.normpath(path))
        image = ImageRecord(source.name, 0, 0, name)
        if page.image_width and page.image_height:
            size = {"width": page.image_width, "height": page.image_height}
            image = read_image({"id": source.name, "file_name": name, **size})
        self.add_image(image, _drawings(page))
        # The copy inside may have been encoded again, so a photo beside the file comes first.
        if page.image_data and name not in self._photos:
            self._photos[name] = Source(name, lambda: _unpacked(_page(source).image_data or ""))


def _page(source: Source) -> _Page:
    try:
        return msgspec.convert(json.loads(source.read()), _Page, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not a labelme JSON file: {error}.") from error


def _unpacked(text: str) -> IO[bytes]:
    try:
        return io.BytesIO(base64.b64decode(text))
    except ValueError as error:
        raise InputError("Its embedded picture is not base64.") from error


def _drawings(page: _Page) -> list[Drawing]:
    drawings = []
    for number, raw in enumerate(page.shapes, 1):
        label = "" if raw.get("label") is None else str(raw["label"])
        kind = str(raw.get("shape_type") or "polygon")
        group = None if raw.get("group_id") is None else str(raw["group_id"])
        outlines = kind not in WITHOUT_AREA and label not in (IGNORE, BACKGROUND)
        draw = partial(_draw, kind, raw)
        drawings.append(Drawing(number, label, draw, group, outlines, unlabelled=label == IGNORE))
    return drawings


def _draw(kind: str, raw: Raw, image: ImageRecord) -> Segmentation:
    if raw.get("label") == IGNORE:
        raise InputError(f"{IGNORE} marks an area that may hold anything, so the image is not exhaustive.")
    if raw.get("label") == BACKGROUND:
        raise InputError(f"{BACKGROUND} marks an area, not an object, and is left out.")
    if kind in WITHOUT_AREA:
        raise no_area(kind)
    shape = msgspec.convert(raw, _Shape, strict=False)
    match kind, shape.points:
        case ("polygon", _) | ("rectangle" | "oriented_rectangle", [_, _, _, _]):
            return [flat(shape.points)]
        case "rectangle", [corner, opposite]:
            return [box_ring(*corner, *opposite)]
        case "circle", [centre, rim]:
            return [ellipse_ring(*centre, math.dist(centre, rim), math.dist(centre, rim))]
        case "mask", [corner, _]:
            picture = open_labels(Source("Its mask", partial(_unpacked, shape.mask or "")))
            return patch_rle(np.asarray(picture.convert("L")) > 0, *corner, image.width, image.height)
    raise InputError(f"A shape of the kind “{kind}” with {len(shape.points)} points is not read.")
