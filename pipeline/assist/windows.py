"""Which part of a photo the model looks at. It sees 1,024 pixels a side, so small objects need a crop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.assist.messages import AssistRequest, Photo, Prompt

# left, top, right, bottom
Bounds = tuple[float, float, float, float]

SIDE = 1024
SMALLEST_CROP = 256
# An object is small if the photo is this many times as long.
SMALL = 10
CONTEXT = 3


class Window(NamedTuple):
    photo: Photo
    x: int
    y: int
    width: int
    height: int

    @property
    def is_crop(self) -> bool:
        return self != whole(self.photo)

    def holds(self, bounds: Bounds) -> bool:
        """Whether these keep clear of every edge that cuts through the photo."""
        margin = self.width / 100
        left, top, right, bottom = bounds
        return (
            (self.x == 0 or left > self.x + margin)
            and (self.y == 0 or top > self.y + margin)
            and (self.x + self.width == self.photo.width or right < self.x + self.width - margin)
            and (self.y + self.height == self.photo.height or bottom < self.y + self.height - margin)
        )


def whole(photo: Photo) -> Window:
    return Window(photo, 0, 0, photo.width, photo.height)


def is_ambiguous(request: AssistRequest) -> bool:
    """A lone point may mean a button, a shirt or a person."""
    return len(request.points) == 1 and not request.box and not request.previous


def first_windows(prompt: Prompt) -> list[Window]:
    """A point says nothing of its object's size, so it is tried both from afar and close up."""
    photo, marks = prompt.photo, _marks(prompt.request)
    if not marks:
        return [whole(photo)]
    close = _around(photo, marks)
    if prompt.request.box:
        return [close]
    return [whole(photo), close] if close.is_crop else [close]


def next_window(prompt: Prompt, last: Window, mask: Bounds) -> Window:
    """Another crop means a wait, so the last one is kept for as long as the object fits."""
    marks = [mask, *_marks(prompt.request)]
    if last.is_crop and last.holds(_union(marks)):
        return last
    return _around(prompt.photo, marks, wider_than=last.width if last.is_crop else 0)


def _marks(request: AssistRequest) -> list[Bounds]:
    marks = [(click.x, click.y, click.x, click.y) for click in request.points if click.include]
    if request.box:
        x, y, width, height = request.box
        marks.append((x, y, x + width, y + height))
    return marks


def _union(marks: Sequence[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*marks, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _around(photo: Photo, marks: Sequence[Bounds], wider_than: int = 0) -> Window:
    left, top, right, bottom = _union(marks)
    longest, extent = max(photo.width, photo.height), max(right - left, bottom - top)
    if longest <= SIDE or extent * SMALL > longest:
        return whole(photo)
    # Sizes and places are on a grid, so that neighbouring objects and later clicks share a crop.
    side = 2 ** math.ceil(math.log2(max(CONTEXT * extent, SMALLEST_CROP, longest / 16, wider_than + 1)))
    x, width = _span((left + right) / 2, side, photo.width)
    y, height = _span((top + bottom) / 2, side, photo.height)
    return Window(photo, x, y, width, height)


def _span(middle: float, side: int, limit: int) -> tuple[int, int]:
    step, length = side // 4, min(side, limit)
    return min(max(round(middle / step) * step - side // 2, 0), limit - length), length
