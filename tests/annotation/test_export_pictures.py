"""The formats that write a PNG for each image: COCOA, panoptic and saliency."""

import json

import numpy as np
import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from annotation.errors import InputError
from annotation.export import export, formats_for
from annotation.geometry import rle_of
from annotation.geometry.raster import area_of, pixels_of
from annotation.layering import store_scenes
from annotation.models import Instance, Sheet
from annotation.scenes import Edge, Region
from annotation.vocabulary import Term, add_vocabulary
from tests.annotation.samples import encoded, halves, outline, pair_on, plain, source, square
from tests.annotation.test_export import exported, finished
from tests.annotation.test_scenes import CUP, PLATE, WALL, rings

seeded = settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
outlines = st.lists(rings, min_size=1, max_size=2).filter(lambda parts: area_of(rle_of(parts, 40, 40)))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def sheet(dataset):
    add_vocabulary(dataset, [Term("cup"), Term("plate"), Term("wall", stuff=True)])
    return finished(dataset, source("first.png", plain(0)))[0]


def manifest(out):
    return json.loads((out / "manifest.json").read_bytes())


def picture(out, name, mode):
    with Image.open(out / "annotations" / name) as opened:
        assert (opened.format, opened.mode) == ("PNG", mode)
        return np.asarray(opened).astype(int)


def filled(ring):
    return pixels_of([ring], 40, 40).astype(int)


def panoptic(dataset, out):
    """The only image's segments and the category of each pixel, once the JSON is seen to fit the PNG."""
    [annotation] = exported(dataset, "panoptic", out, images=False)["annotations"]
    ids = picture(out, annotation["file_name"], "RGB") @ [1, 256, 65536]
    segments, categories = annotation["segments_info"], np.zeros_like(ids)
    assert sorted(each["id"] for each in segments) == sorted(set(ids.ravel()) - {0})
    for each in segments:
        y, x = np.nonzero(ids == each["id"])
        assert (each["area"], each["bbox"]) == (len(x), [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1])
        categories[y, x] = each["category_id"]
    return sorted((each["category_id"], each["iscrowd"], each["area"]) for each in segments), categories


def test_cocoa_holds_a_scene_and_all_that_follows_from_it(dataset, sheet, out):
    store_scenes(dataset, {sheet: [CUP, PLATE, WALL, Region("plate", False, [square(6, 6, 3)])]})
    [scene] = exported(dataset, "cocoa", out)["annotations"]
    cup, plate, wall, buried = regions = scene["regions"]
    assert (scene["author"], scene["size"], scene["depth_constraint"]) == ("crowdmask", 4, "1-2,1-4")
    assert [(r["order"], r["name"], r["isStuff"], r["area"], r["occlude_rate"]) for r in regions] == [
        (1, "cup", 0, 100, 0),
        (2, "plate", 0, 100, 0.25),
        (3, "wall", 1, 600, 0),
        (4, "plate", 0, 9, 1),
    ]
    assert not {"visible_mask", "invisible_mask"} & {*cup, *wall}
    assert [area_of(each["visible_mask"]) for each in (plate, buried)] == [75, 0]
    assert wall["segmentation"] == square(20, 10, 30)
    [shared] = scene["shared_edges"]
    assert (shared["regions"], set(shared["lines"][0][::2])) == ([2, 3], {20})
    edges = picture(out, scene["edge_map"], "L")
    assert list(edges[12, [10, 14, 15, 19]]) == [Edge.HIDDEN, Edge.FIGURE, Edge.GROUND, Edge.SHARED]
    assert (manifest(out)["annotations"], manifest(out)["not_held"]) == (4, {})


def test_cocoa_keeps_a_completed_mask_as_seen_and_counts_the_rest(dataset, sheet, out):
    empty, _ = finished(dataset, source("empty.png", plain(1)), source("waiting.png", plain(2)))[1:]
    mask = outline(pair_on(sheet, "cup"), [[square(5, 5, 5)]])
    outline(pair_on(sheet, "plate"))
    completion = Region("cup", False, CUP.segmentation, mask.segmentation, mask.instance_id)
    store_scenes(dataset, {sheet: [completion], empty: []})
    scenes = exported(dataset, "cocoa", out)["annotations"]
    assert [[each["occlude_rate"] for each in scene["regions"]] for scene in scenes] == [[0.75], []]
    assert manifest(out)["incomplete_images"] == {"no accepted scene": 1}
    assert manifest(out)["not_held"] == {"masks left out, as they have no whole outline": 1}
    file = exported(dataset, "cocoa", out, partial=True)
    assert (len(file["images"]), len(file["annotations"])) == (3, 2)


@seeded
@given(st.lists(st.tuples(st.sampled_from(["cup", "plate", "wall"]), outlines), max_size=5))
def test_any_scene_has_one_owner_for_each_pixel_in_both_formats(dataset, sheet, out, drawn):
    with transaction.atomic():
        store_scenes(dataset, {sheet: [Region(name, name == "wall", parts) for name, parts in drawn]})
        [scene] = exported(dataset, "cocoa", out, images=False)["annotations"]
        segments, categories = panoptic(dataset, out)
        transaction.set_rollback(True)

    shown, expected = np.zeros((2, 40, 40), int)
    for region in scene["regions"]:
        visible = whole = filled(region["segmentation"])
        if region["occlude_rate"]:
            visible, hidden = (
                pixels_of(region[key], 40, 40).astype(int) for key in ("visible_mask", "invisible_mask")
            )
            assert np.array_equal(visible + hidden, whole)
            assert region["occlude_rate"] == pytest.approx(hidden.sum() / region["area"])
        assert region["area"] == whole.sum()
        shown += visible
    assert shown.max() <= 1
    for name, parts in reversed(drawn):
        expected[sum(map(filled, parts)) > 0] = ["cup", "plate", "wall"].index(name) + 1
    assert np.array_equal(categories, expected)
    assert [category for category, *_ in segments].count(3) <= 1


def test_panoptic_puts_things_before_crowds_before_stuff_and_the_smaller_in_front(dataset, sheet, out):
    cup, plate, wall = (pair_on(sheet, name) for name in ("cup", "plate", "wall"))
    outline(plate, [[square(0, 0, 20)]])
    outline(cup, [[square(5, 5, 10)]])
    outline(cup, [[square(18, 0, 4)]], crowd=True)
    outline(cup, [[square(30, 0, 4)]], crowd=True)
    for left, top in ((0, 0), (32, 0), (30, 30)):
        outline(wall, [[square(left, top, 3)]])
    segments, categories = panoptic(dataset, out)
    assert segments == [(1, 0, 100), (1, 1, 8 + 16), (2, 0, 300), (3, 0, 3 + 9)]
    assert categories[39, 0] == 0
    assert manifest(out)["not_held"] == {
        "masks left out, as others cover them": 1,
        "masks that lost pixels to an overlap": 3,
        "stuff or crowd masks merged into another of their category": 2,
    }
    file = json.loads((out / "annotations.json").read_bytes())
    assert [each["isthing"] for each in file["categories"]] == [1, 1, 0]


def test_panoptic_obeys_depth_where_completed_masks_overlap(dataset, sheet, out):
    large = outline(pair_on(sheet, "plate"), [[square(0, 0, 20)]])
    small = outline(pair_on(sheet, "cup"), [[square(15, 15, 10)]])
    regions = [Region("", False, m.segmentation, m.segmentation, m.instance_id) for m in (large, small)]
    store_scenes(dataset, {sheet: regions})
    assert panoptic(dataset, out)[0] == [(1, 0, 75), (2, 0, 400)]


def test_panoptic_photos_are_jpegs_that_readers_can_pair_with_their_pngs(dataset, out):
    jpeg = encoded(halves(), "JPEG")
    finished(dataset, source("a.JPEG", jpeg), source("A.png", plain(1)), source("b.jpg.png", plain(2)))
    file = exported(dataset, "panoptic", out)
    assert [image["file_name"] for image in file["images"]] == ["a.jpg", "A-2.jpg", "b_jpg.jpg"]
    for image, annotation in zip(file["images"], file["annotations"], strict=True):
        assert annotation["file_name"] == image["file_name"].replace(".jpg", ".png")
        with Image.open(out / "images" / image["file_name"]) as photo:
            assert (photo.format, photo.size[::-1]) == (
                "JPEG",
                picture(out, annotation["file_name"], "RGB").shape[:2],
            )
    assert (out / "images" / "a.jpg").read_bytes() == jpeg
    assert manifest(out)["not_held"] == {"lossless photos compressed as JPEG": 2}


def test_saliency_holds_each_image_whose_objects_are_all_known_even_if_there_are_none(dataset, out):
    add_vocabulary(dataset, [Term("salient object")])
    names = ["two", "none", "failed", "unfinished", "abandoned"]
    two, _, failed, unfinished, abandoned = finished(
        dataset, *(source(f"{name}.png", plain(shade)) for shade, name in enumerate(names))
    )
    pair = pair_on(two, "salient object", exhaustive=True)
    outline(pair, [[square(0, 0, 20), square(5, 5, 10)]])
    outline(pair, [[square(15, 0, 10)]])
    Instance.objects.create(pair=pair_on(failed, "salient object"), x=1, y=1, status="failed")
    Sheet.objects.filter(pk=unfinished.pk).update(status="outlining")
    Sheet.objects.filter(pk=abandoned.pk).update(searched_through=0)

    counts = export(dataset, "saliency", out)
    assert (counts["images"], counts["annotations"], counts["images_left_out"]) == (2, 2, 3)
    assert sorted(path.name for path in (out / "annotations").iterdir()) == ["none.png", "two.png"]
    grey = picture(out, "two.png", "L")
    assert (set(grey.ravel()), (grey == 255).sum(), grey[2, 24], grey[24, 2]) == ({0, 255}, 350, 255, 0)
    assert not picture(out, "none.png", "L").any()


def test_formats_are_offered_by_what_the_dataset_holds(dataset):
    add_vocabulary(dataset, [Term("cup")])
    assert formats_for(dataset) == ["lvis", "coco", "yolo", "panoptic", "saliency"]
    store_scenes(dataset, {finished(dataset, source("a.png", plain(0)))[0]: [CUP, WALL]})
    assert formats_for(dataset) == ["lvis", "coco", "yolo", "cocoa", "panoptic"]


def test_a_picture_that_somebody_added_stops_an_export_from_being_replaced(dataset, sheet, out):
    export(dataset, "panoptic", out)
    export(dataset, "saliency", out)
    (out / "annotations" / "mine.png").write_bytes(plain(0))
    with pytest.raises(InputError, match="new or empty folder"):
        export(dataset, "panoptic", out)
