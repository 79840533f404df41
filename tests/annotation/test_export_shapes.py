"""Awkward masks and photos, through every format."""

import numpy as np
import pytest
from django.db import transaction

from annotation.export import FORMATS, export
from annotation.geometry import make_shape, rings_of
from annotation.geometry.raster import encoded as as_rle
from annotation.layering import store_scenes
from annotation.scenes import Region
from annotation.vocabulary import Term, add_vocabulary
from tests.annotation.read_back import decoded, read_back
from tests.annotation.samples import encoded, exif, halves, outline, pair_on, plain, source, square
from tests.annotation.test_export import finished

pytestmark = pytest.mark.parametrize("format", FORMATS)
# Sides that divide nothing evenly, so that YOLO's fractions are rounded.
WIDTH, HEIGHT = 37, 23


@pytest.fixture(autouse=True)
def cat(dataset):
    add_vocabulary(dataset, [Term("cat")])


def draw(sheet, format, segmentation):
    if format == "cocoa":
        store_scenes(sheet.image.dataset, {sheet: [Region("cat", False, rings_of(segmentation))]})
    else:
        outline(pair_on(sheet, "cat", exhaustive=True), segmentation=segmentation)


def awkward_pixels(random):
    """Dust, a sieve, hairlines from border to border, and frames within frames."""
    noise = random.random((HEIGHT, WIDTH))
    rows, columns = np.indices(noise.shape)
    row, column = random.integers(HEIGHT), random.integers(WIDTH)
    yield from (noise < 0.05, noise < 0.5, noise < 0.9, noise == noise.max())
    yield (rows == row) | (columns == column)
    yield rows - row == columns - column
    yield np.maximum(abs(rows - row), abs(columns - column)) % 2 == 0


def awkward_outlines(random):
    """Slanted parts with holes, between the pixels and over the border."""
    for _ in range(4):
        parts = []
        for centre in ((5, 6), (18, 16), (32, 6)):
            angles = np.linspace(0, 2 * np.pi, 7)[:-1] + random.random()
            spokes = np.c_[np.cos(angles), np.sin(angles)] * random.uniform(4, 7, (6, 1))
            parts.append([(centre + spokes * scale).ravel().tolist() for scale in (1, 0.5)])
        yield make_shape(parts, WIDTH, HEIGHT).segmentation


def test_holes_many_parts_and_hairlines_keep_every_pixel(dataset, tmp_path, format):
    [sheet] = finished(dataset, source("a.png", encoded(halves((WIDTH, HEIGHT)))))
    random = np.random.default_rng(0)
    rles = [as_rle(pixels) for pixels in awkward_pixels(random)]
    for segmentation in [*rles, *map(rings_of, rles), *awkward_outlines(random)]:
        with transaction.atomic():
            draw(sheet, format, segmentation)
            export(dataset, format, tmp_path / "out")
            transaction.set_rollback(True)
        [[mask]] = read_back(tmp_path / "out", format).values()
        assert np.array_equal(mask, decoded(segmentation, WIDTH, HEIGHT))


def test_photos_of_awkward_names_and_sides_each_keep_their_own_mask(dataset, tmp_path, format):
    names = ["a/1.png", "b/1.png", "1.jpg", "café 1.png", "图.png", "a.jpg.png"]
    sources = [source(name, plain(shade)) for shade, name in enumerate(names)]
    *sheets, turned = finished(
        dataset, *sources, source("turned.JPG", encoded(halves(), "JPEG", exif=exif(6)))
    )
    for side, sheet in enumerate(sheets, 1):
        draw(sheet, format, [square(0, 0, side)])
    draw(turned, format, make_shape([[square(0, 20, 20), square(5, 25, 10)]], 20, 40).segmentation)
    export(dataset, format, tmp_path / "out")

    areas = {photo.stem: mask.sum() for photo, [mask] in read_back(tmp_path / "out", format).items()}
    dotted = "a_jpg" if format == "panoptic" else "a.jpg"
    assert areas == {"1": 1, "1-2": 4, "1-3": 9, "café 1": 16, "图": 25, dotted: 36, "turned": 300}
