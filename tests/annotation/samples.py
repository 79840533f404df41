"""Small photos, shapes and annotations, made on the spot."""

import io
from pathlib import Path

import pytest
from PIL import Image

from annotation.geometry import make_shape
from annotation.images import Source
from annotation.models import Category, Instance, Mask, Pair

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public test data is absent")

RED, BLUE = (200, 30, 30), (30, 30, 200)


def square(left, top, side):
    return [left, top, left + side, top, left + side, top + side, left, top + side]


def halves(size=(40, 20)):
    """Red on the left, blue on the right."""
    picture = Image.new("RGB", size, BLUE)
    picture.paste(RED, (0, 0, size[0] // 2, size[1]))
    return picture


def encoded(picture, format="PNG", **options):
    out = io.BytesIO()
    picture.save(out, format, **options)
    return out.getvalue()


def plain(shade):
    return encoded(Image.new("RGB", (40, 40), (shade % 256, shade // 256, 0)))


def exif(orientation=None, *, located=False):
    tags = Image.Exif()
    if orientation:
        tags[0x0112] = orientation
    if located:
        tags[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0)}
    return tags.tobytes()


def source(name, data, **rights):
    return Source(name, lambda: io.BytesIO(data), **rights)


def is_near(pixel, colour):
    return max(abs(a - b) for a, b in zip(pixel, colour, strict=True)) <= 12


def pair_on(sheet, name, **state):
    category = Category.objects.get(dataset=sheet.image.dataset, name=name)
    defaults = {"x": 1, "y": 1, "status": "confirmed", **state}
    return Pair.objects.update_or_create(sheet=sheet, category=category, defaults=defaults)[0]


def outline(pair, parts=None, **fields):
    shape = make_shape(parts or [[square(2, 2, 10)]], pair.sheet.image.width, pair.sheet.image.height)
    instance = Instance.objects.create(pair=pair, x=1, y=1, status="outlined")
    measured = {"segmentation": shape.segmentation, "area": shape.area, "bbox": shape.bbox}
    return Mask.objects.create(instance=instance, **{"status": "accepted", **measured, **fields})
