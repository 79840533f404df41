"""Masks drawn on their photos, for the explorer."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from annotation import geometry
from annotation.models import Image, Mask
from frontend.pages.drawings import svg_path

COLOURS = 8
# A close-up of a photo larger than this fetches only the piece that it shows.
WHOLE_UP_TO = 1200
NARROWEST = 48


@dataclass
class Outline:
    mask: Mask
    colour: int = 0

    @property
    def path(self) -> str:
        return svg_path(geometry.rings_of(self.mask.segmentation))


@dataclass
class Picture:
    url: str
    # Each is x, y, width and height: where the fetched photo lies, and what is in view.
    placed: Sequence[int]
    view: Sequence[int]
    outlines: list[Outline]


def whole(image: Image, masks: Sequence[Mask], size: int) -> Picture:
    frame = (0, 0, image.width, image.height)
    outlines = [Outline(mask, mask.instance_id % COLOURS) for mask in masks]
    return Picture(f"{_photo(image)}?size={size}", frame, frame, outlines)


def close_up(image: Image, box: Sequence[float], masks: Sequence[Mask], size: int) -> Picture:
    """A view of 4 by 3 round the box, moved onto the photo as far as that keeps the box in it."""
    x, y, width, height = box
    across = max(width, height * 4 / 3, NARROWEST) * 1.25
    down = across * 3 / 4
    left, top = _start(x, width, across, image.width), _start(y, height, down, image.height)
    view = (left, top, round(across), round(down))
    outlines = [Outline(mask) for mask in masks]
    if max(image.width, image.height) <= WHOLE_UP_TO or image.awaits:
        return Picture(_photo(image), (0, 0, image.width, image.height), view, outlines)
    right, bottom = min(left + view[2], image.width), min(top + view[3], image.height)
    piece = (max(left, 0), max(top, 0), right - max(left, 0), bottom - max(top, 0))
    return Picture(f"{_photo(image)}?size={size}&crop={','.join(map(str, piece))}", piece, view, outlines)


def _start(at: float, length: float, shown: float, side: int) -> int:
    centred = at + (length - shown) / 2
    if shown >= side:
        return round((side - shown) / 2)
    return round(min(max(centred, min(at, 0)), max(at + length, side) - shown))


def _photo(image: Image) -> str:
    return reverse("api-detail", args=[image.dataset_id, image.pk])
