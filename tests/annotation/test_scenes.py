import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annotation.errors import InputError
from annotation.formats import read_salient
from annotation.geometry import make_shape
from annotation.geometry.polygons import one_ring
from annotation.geometry.raster import area_of, encoded, pixels_of
from annotation.images import add_images
from annotation.layering import clear_scenes, scenes_of, store_scenes
from annotation.models import Instance, Mask, Pair, SharedEdge, Sheet
from annotation.scenes import (
    Edge,
    Region,
    edge_agreement,
    edge_map,
    layers,
    overlaps,
    region_agreement,
    shared_edges,
)
from annotation.vocabulary import Term, add_vocabulary
from tests.annotation.samples import DATA, needs_data, outline, pair_on, plain, source, square

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
rings = st.lists(
    st.tuples(*[st.integers(-1000, 5000).map(lambda n: n / 100)] * 2), min_size=3, max_size=7
).map(lambda points: [number for point in points for number in point])
CUP = Region("cup", False, [square(5, 5, 10)])
PLATE = Region("plate", False, [square(10, 10, 10)])
WALL = Region("wall", True, [square(20, 10, 30)])


@seeded
@given(st.lists(st.tuples(rings, st.none() | rings), max_size=5))
def test_visible_masks_never_overlap_and_with_the_hidden_make_the_whole(drawn):
    regions = [Region("thing", False, [ring], seen and [seen]) for ring, seen in drawn]
    shown = np.zeros((30, 40), int)
    for region, layer in zip(regions, layers(regions, 40, 30), strict=True):
        visible, hidden = pixels_of(layer.visible, 40, 30), pixels_of(layer.hidden, 40, 30)
        assert np.array_equal(visible.astype(int) + hidden, pixels_of(region.segmentation, 40, 30))
        assert layer.occlusion_rate * layer.area == pytest.approx(hidden.sum())
        shown += visible
    assert shown.max() <= 1
    assert all(i < j for i, j, *_ in overlaps(regions, 40, 30) + shared_edges(regions, 40, 30))
    assert edge_agreement(regions, regions, 40, 30) == 1


@seeded
@given(st.lists(st.booleans(), min_size=48, max_size=48).filter(any))
def test_one_ring_covers_the_same_pixels_whatever_the_parts_and_holes(bits):
    pixels = np.reshape(bits, (6, 8))
    assert np.array_equal(pixels_of([one_ring(encoded(pixels))], 8, 6), pixels)


def test_an_outline_may_be_kept_past_the_border_but_must_touch_the_image():
    assert make_shape([[square(-5, -5, 10)]], 40, 40, clip=False).segmentation == [square(-5, -5, 10)]
    assert make_shape([[[-10, 0, 10, 10, 10, 0, -10, 10]]], 40, 40, clip=False).area == 100
    with pytest.raises(InputError, match="no pixel"):
        make_shape([[square(-20, -20, 10)]], 40, 40, clip=False)
    with pytest.raises(InputError, match="past its border"):
        make_shape([[square(0, 0, 500)]], 40, 40, clip=False)


def test_regions_overlap_or_share_an_edge():
    scene = [CUP, PLATE, WALL]
    assert overlaps(scene, 40, 40) == [(0, 1)]
    [(nearer, farther, [line])] = shared_edges(scene, 40, 40)
    assert (nearer, farther, sorted(line[1::2]), set(line[::2])) == (1, 2, [10, 20], {20})
    edges = edge_map(scene, 40, 40)
    assert list(edges[12, [10, 14, 15, 19, 20]]) == [
        Edge.HIDDEN,
        Edge.FIGURE,
        Edge.GROUND,
        Edge.SHARED,
        Edge.SHARED,
    ]
    assert list(edges[30, [19, 20, 39]]) == [Edge.GROUND, Edge.FIGURE, 0]


def test_a_rounded_point_on_a_slanted_border_makes_no_overlap_and_nested_outlines_share_no_edge():
    above = Region("a", False, [[0, 0, 37, 0, 37, 23]])
    below = Region("b", False, [[7, 4.35, 29, 18.02, 7, 30]])
    assert overlaps([above, below], 40, 40) == []
    assert len(shared_edges([above, below], 40, 40)) == 1
    assert shared_edges([CUP, Region("box", False, [square(5, 5, 20)])], 40, 40) == []


def test_agreement_matches_regions_one_to_one():
    assert region_agreement([CUP, CUP, WALL], [WALL, CUP], 40, 40) == 0.8
    assert (region_agreement([], [], 40, 40), region_agreement([CUP], [], 40, 40)) == (1, 0)
    assert 0.3 < edge_agreement([CUP, WALL], [CUP], 40, 40) < 0.8


def rows():
    return [
        list(model.objects.order_by("id").values()) for model in (Sheet, Pair, Instance, Mask, SharedEdge)
    ]


def test_scenes_are_read_back_and_cleared_exactly(dataset):
    add_images(dataset, [source("a.png", plain(1)), source("b.png", plain(2))])
    add_vocabulary(dataset, [Term("cup")])
    fresh, known = Sheet.objects.select_related("image").order_by("id")
    mask = outline(pair_on(known, "cup"), [[square(5, 5, 5)]], round=0)
    completion = Region("cup", False, CUP.segmentation, mask.segmentation, mask.instance_id)
    buried = Region("plate", False, [square(6, 6, 3)])
    scenes = {fresh: [CUP, PLATE, WALL, buried], known: [PLATE, completion]}
    before = rows()

    store_scenes(dataset, scenes)
    assert scenes_of([fresh.id, known.id]) == {sheet.id: regions for sheet, regions in scenes.items()}
    visible = Mask.objects.filter(instance__pair__sheet=fresh, kind="visible").order_by("id")
    assert [each.area for each in visible] == [100, 75, 600]
    assert list(dataset.categories.order_by("number").values_list("stuff", flat=True)) == [False, False, True]
    assert SharedEdge.objects.count() == 1

    clear_scenes(scenes)
    assert rows() == before


@pytest.mark.parametrize(
    ("mode", "white"), [("L", 255), ("L", 1), ("RGB", 255), ("1", 255), ("P", 255), ("I;16", 255)]
)
def test_salient_masks_are_read_however_they_were_saved(tmp_path, mode, white):
    masks, photos = tmp_path / "masks", tmp_path / "photos"
    masks.mkdir(), photos.mkdir()
    grey = np.zeros((40, 40), np.uint8)
    grey[2:6, 2:6] = grey[20:30, 20:30] = white
    Image.fromarray(grey).convert(mode).save(masks / "A.PNG")
    (photos / "a.png").write_bytes(plain(1))
    [found] = read_salient(masks, photos)
    assert [area_of(each) for each in found.segmentations] == [16, 100]

    Image.new("L", (4, 4)).save(masks / "A.PNG")
    with pytest.raises(InputError, match="4 by 4"):
        read_salient(masks, photos)


@needs_data
def test_public_salient_masks_are_paired_with_their_photos():
    folder = DATA / "saliency" / "mtms300"
    found = read_salient(folder / "gt", folder / "images")
    assert len(found) == len(list((folder / "gt").iterdir()))
    assert all(each.segmentations for each in found)
