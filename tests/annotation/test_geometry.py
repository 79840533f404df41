import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as reference

from annotation.errors import InputError
from annotation.formats import read_instances
from annotation.geometry import MAX_VERTICES, iou, make_shape, parts_of, rings_of, rle_of, to_shapely
from tests.annotation.samples import DATA, needs_data, square

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def pixels(rings, width=40, height=40):
    return reference.decode(reference.merge(reference.frPyObjects(rings, height, width)))


def test_a_valid_outline_keeps_its_vertices():
    shape = make_shape([[[1.004, 2, 30.126, 2, 30, 20]]], 40, 40)
    assert shape.segmentation == [[1, 2, 30.13, 2, 30, 20]]
    assert shape.bbox == [1, 2, 29.13, 18]


@pytest.mark.parametrize(
    ("parts", "area", "rings", "bbox"),
    [
        pytest.param([[[0, 0, 10, 10, 10, 0, 0, 10]]], 50, 2, [0, 0, 10, 10], id="bow tie"),
        pytest.param([[square(0, 0, 20), square(5, 5, 10)]], 300, 1, [0, 0, 20, 20], id="hole"),
        pytest.param(
            [[square(0, 0, 20), square(15, 15, 10)]], 375, 1, [0, 0, 20, 20], id="hole over the edge"
        ),
        pytest.param([[square(0, 0, 5)], [square(10, 10, 5)]], 50, 2, [0, 0, 15, 15], id="two pieces"),
        pytest.param([[square(0, 0, 10)], [square(5, 5, 10)]], 175, 1, [0, 0, 15, 15], id="overlap"),
        pytest.param(
            [[square(0, 0, 20), square(5, 5, 10)], [square(8, 8, 2)]], 304, 2, [0, 0, 20, 20], id="island"
        ),
        pytest.param([[[-10, 0, 10, 0, 10, 20]]], 150, 1, [0, 0, 10, 20], id="clipped, not clamped"),
        pytest.param([[square(0, 0, 5)], [square(40, 0, 5)]], 25, 1, [0, 0, 5, 5], id="a piece outside"),
    ],
)
def test_awkward_outlines_cover_what_was_drawn(parts, area, rings, bbox):
    shape = make_shape(parts, 40, 40)
    assert (shape.area, len(shape.segmentation), shape.bbox) == (area, rings, bbox)
    # Pixel centres lie exactly on a diagonal edge, and may fall either way.
    is_upright = all(len(ring) == 8 for part in parts for ring in part) and area != 50
    assert pixels(shape.segmentation).sum() == pytest.approx(area, abs=0 if is_upright else 5)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([], "empty"),
        ([[]], "empty"),
        ([[[0, 0, 5, 5]]], "at least 3 points"),
        ([[[0, 0, 5, 5, 9, 0, 3]]], "7 numbers"),
        ([[[0, 0, 5, 5, math.nan, 0]]], "must be a number"),
        ([[[0, 0, 5, 5, math.inf, 0]]], "must be a number"),
        ([[[0, 0, 5, 5, 9, 9]]], "no pixel"),
        ([[[3, 3, 3, 3, 3, 3]]], "no pixel"),
        ([[[0, 0, 30, 0, 30, 0.2]]], "no pixel"),
        ([[square(50, 50, 5)]], "no pixel"),
        ([[square(0, 0, 5) * 2]], "no pixel"),
        ([[square(0, 0, 900_000)]], "longer than the limit"),
        ([[[1.0] * (2 * MAX_VERTICES + 2)]], "The limit is 20,000"),
        ([[random.Random(0).choices(range(40), k=4000)]], "crosses itself"),
    ],
)
def test_unusable_outlines_are_refused_with_the_cause(parts, cause):
    with pytest.raises(InputError, match=cause):
        make_shape(parts, 40, 40)


@seeded
@given(arrays(np.uint8, (9, 12), elements=st.integers(0, 1), fill=st.nothing()).filter(np.any))
def test_any_pixels_survive_tracing_bridging_and_repair(mask):
    rle = rle_of(reference.encode(np.asfortranarray(mask)), 12, 9)
    rings = rings_of(rle)
    assert (pixels(rings, 12, 9) == mask).all()
    for parts in (parts_of(rle), parts_of(rings), [[ring] for ring in rings]):
        shape = make_shape(parts, 12, 9)
        assert (pixels(shape.segmentation, 12, 9) == mask).all()
        assert shape.area == mask.sum()


@pytest.mark.parametrize("seed", range(30))
def test_repairing_a_tangle_keeps_its_raster(seed):
    ring = np.random.default_rng(seed).uniform(-100, 500, 24).round(2).tolist()
    shape = make_shape([[ring]], 400, 400)
    assert iou([shape.segmentation], [[ring]], 400, 400)[0, 0] > 0.99
    assert to_shapely(shape.segmentation).area == pytest.approx(shape.area)


def test_iou_has_a_row_for_each_of_the_first_masks():
    small, large = [square(0, 0, 5)], [square(0, 0, 10)]
    assert iou([small], [rle_of(large, 40, 40), small], 40, 40).tolist() == [[0.25, 1]]
    assert iou([], [small], 40, 40).shape == (0, 1)


@needs_data
def test_real_masks_come_through_the_editor_s_round_trip():
    truth = read_instances(DATA / "coco" / "instances.json")
    assert len(truth.annotations) == 852
    for annotation in truth.annotations:
        size = truth.images[annotation.image_id].width, truth.images[annotation.image_id].height
        shape = make_shape(parts_of(annotation.segmentation), *size)
        assert iou([shape.segmentation], [annotation.segmentation], *size)[0, 0] > 0.995
