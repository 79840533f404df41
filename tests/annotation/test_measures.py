import math
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from annotation.geometry import rle_of
from annotation.geometry.figures import box_ring, ellipse_ring
from annotation.measures import bias, shapes
from annotation.measures.depth import depth_components, edge_density
from annotation.measures.growth import expected_categories
from annotation.scenes import Region
from tests.annotation.samples import halves, square

ROOT_PI = math.sqrt(math.pi)


@pytest.mark.parametrize("as_pixels", [False, True])
@pytest.mark.parametrize(
    ("rings", "complexity", "convexity"),
    [
        ([square(10, 10, 100)], 4, 1),
        ([box_ring(50, 50, 150, 150, 45)], 4, 1),
        ([box_ring(0, 0, 160, 10)], 8.5, 1),
        ([ellipse_ring(100, 100, 90, 90)], 2 * ROOT_PI, 1),
        ([[0, 0, 100, 0, 100, 50, 50, 50, 50, 100, 0, 100]], 8 / math.sqrt(3), 6 / 7),
        ([square(0, 0, 50), square(100, 0, 50)], 8 / math.sqrt(2), 2 / 3),
    ],
)
def test_shapes_measure_the_same_as_polygons_and_as_pixels(rings, complexity, convexity, as_pixels):
    outline = shapes.outline_of(rle_of(rings, 200, 200) if as_pixels else rings)
    within = 0.02 if as_pixels else 0.001
    assert shapes.boundary_complexity(outline) == approx(complexity, rel=within)
    assert shapes.simplicity(outline) == approx(2 * ROOT_PI / complexity, rel=within)
    assert shapes.convexity(outline) == approx(convexity, rel=within)


def test_size_and_place():
    assert shapes.relative_size(100 * 75, 400, 300) == 0.25
    for (x, y), distance in {(200, 150): 0, (400, 300): 1, (100, 150): 0.4, (200, 50): 0.4}.items():
        outline = shapes.outline_of([square(x - 5, y - 5, 10)])
        assert shapes.centre_distance(outline, 400, 300) == approx(distance)


def test_objects_are_connected_components_and_shrink_to_their_cover():
    touching = [[square(0, 0, 10)], [square(5, 5, 5)], [square(10, 10, 10)]]
    mask = bias.foreground([*touching, [square(30, 0, 5)]], 40, 20)
    assert bias.count_objects(mask) == 2
    assert bias.shrunk(mask, (4, 2)) == approx(np.array([[1, 0, 0, 0.25], [0, 1, 0, 0]]), abs=0.005)


def test_colour_contrast():
    left, top = (bias.foreground([[box_ring(0, 0, *corner)]], 40, 20) for corner in ((20, 20), (40, 10)))
    assert bias.colour_contrast(halves(), left) == approx(1)
    assert bias.colour_contrast(halves(), top) == approx(0)
    # All red against a third red: ((2/3)² / (4/3) + 2/3) / 2.
    assert bias.colour_contrast(halves(), left & (np.arange(40) < 10)) == approx(0.5)
    # Black and white differ only in L.
    assert bias.colour_contrast(Image.fromarray(left), left) == approx(1 / 3)
    assert bias.colour_contrast(halves(), left | ~left) is None


def test_superpixels_and_entropy():
    flat, ramp = Image.new("RGB", (40, 20), "grey"), Image.linear_gradient("L")
    assert [bias.entropy(each) for each in (flat, halves(), ramp)] == approx([0, 1, 8])
    # Four quarters, the four blurred borders between them, and the place where those cross.
    quarters = Image.fromarray(np.kron([[100, 104], [104, 100]], np.ones((200, 200))).astype(np.uint8))
    assert [bias.count_superpixels(each) for each in (flat, quarters)] == [1, 9]


def test_depth_graphs_and_edges():
    arrows = [(2, 5), (0, 2), (0, 5), (1, 5), (3, 6)]
    assert depth_components(7, arrows) == [(4, 3), (2, 2), (1, 1)]
    left, behind = Region("a", False, [box_ring(0, 0, 50, 40)]), Region("b", False, [square(10, 10, 20)])
    assert edge_density([left, behind], 100, 40) == approx(1 / 100)


def test_growth_is_the_mean_over_every_draw():
    images = [{"a", "b"}, {"a"}, {"a", "c"}, set(), {"c"}]
    for drawn in range(6):
        every = [len(set().union(*some)) for some in combinations(images, drawn)]
        assert expected_categories([3, 1, 2], 5, drawn) == approx(fmean(every), abs=1e-9)
