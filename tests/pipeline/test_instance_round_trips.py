"""COCO and LVIS files, imported and exported again."""

import json
from collections import Counter

import pytest

from annotation.export import export
from annotation.geometry import rle_of
from pipeline.importing.adding import add_annotations
from pipeline.projects import create_project
from tests.annotation.read_back import decoded, read_back
from tests.annotation.samples import DATA, needs_data, square
from tests.pipeline.cast import HEIGHT, WIDTH
from tests.pipeline.test_importing import CAT, PUPPY, coco, thing


def round_trip(file, format, out):
    project = create_project(out.name)
    assert add_annotations(project, file).refused == []
    manifest = export(project, format, out, images=False)
    assert (manifest["not_held"], manifest["images_left_out"]) == ({}, 0)
    return json.loads((out / "annotations.json").read_bytes())


def meaning(file):
    """All that a file says, free of its ids and its order."""
    names = {each["id"]: each["name"] for each in file["categories"]}
    # COCO's file names end in twelve digits and a suffix, wherever LVIS keeps them.
    photos = {each["id"]: each.get("file_name", each.get("coco_url"))[-16:] for each in file["images"]}
    licences = {each["id"]: (each["name"], each["url"]) for each in file["licenses"]}
    masks = Counter(
        (photos[each["image_id"]], names[each["category_id"]], each.get("iscrowd"), *geometry(each))
        for each in file["annotations"]
    )
    images = {
        photos[each["id"]]: [
            (each["width"], each["height"], licences[each["license"]]),
            {names[id] for id in each.get("neg_category_ids", ())},
            {names[id] for id in each.get("not_exhaustive_category_ids", ())},
        ]
        for each in file["images"]
    }
    kept = ("name", "supercategory", "synset", "synonyms", "def", "frequency")
    categories = [
        [each.get(key) for key in kept] for each in sorted(file["categories"], key=lambda c: c["id"])
    ]
    return {"masks": masks, "images": images, "categories": categories}


def geometry(annotation):
    mask = annotation["segmentation"]
    shape = json.dumps(mask, sort_keys=True) if isinstance(mask, dict) else tuple(map(tuple, mask))
    return shape, annotation["area"], tuple(annotation["bbox"])


@needs_data
@pytest.mark.parametrize(
    "name", ["coco/instances.json", "lvis/lvis_v0.5.json", "lvis/derived_v1_layout.json"]
)
def test_a_public_file_keeps_all_it_says_and_a_second_trip_changes_nothing(db, tmp_path, name):
    format = name.partition("/")[0]
    first = round_trip(DATA / name, format, tmp_path / "first")
    ours, published = meaning(first), meaning(json.loads((DATA / name).read_bytes()))
    for part in published:
        assert ours[part] == published[part]
    second = round_trip(tmp_path / "first/annotations.json", format, tmp_path / "second")
    assert second | {"info": None} == first | {"info": None}


def test_a_bare_file_of_awkward_shapes_comes_out_whole(cast, tmp_path):
    project = cast(scenes=[{}]).project
    holed = [0, 0, 20, 0, 20, 20, 0, 20, 0, 0, 5, 5, 5, 15, 15, 15, 15, 5, 5, 5]
    objects = [
        thing(segmentation=[[0, 0, 10, 10, 10, 0, 0, 10]]),
        thing(CAT, segmentation=[square(0, 0, 5), square(10, 10, 5)]),
        thing(PUPPY, segmentation=rle_of([holed], WIDTH, HEIGHT)),
    ]
    assert add_annotations(project, coco(tmp_path, objects)).refused == []
    manifest = export(project, "coco", tmp_path / "out")

    file = json.loads((tmp_path / "out/annotations.json").read_bytes())
    assert file["info"] and file["licenses"] == []
    assert [[each[key] for key in ("id", "area", "bbox", "iscrowd")] for each in file["annotations"]] == [
        [1, 50, [0, 0, 10, 10], 0],
        [2, 50, [0, 0, 15, 15], 0],
        [3, 300, [0, 0, 20, 20], 0],
    ]
    names = {each["id"]: each["name"] for each in file["categories"]}
    mapped = {each["imported_id"]: names[each["id"]] for each in manifest["imported_categories"]}
    assert (mapped, min(names)) == ({0: "dog", 1: "cat", 7: "puppy"}, 1)
    drawn = [decoded(each["segmentation"], WIDTH, HEIGHT).tolist() for each in objects]
    for format in ("coco", "lvis", "yolo"):
        export(project, format, tmp_path / "out")
        [masks] = read_back(tmp_path / "out", format).values()
        assert [mask.tolist() for mask in masks] == drawn


def test_a_file_that_gives_its_photo_another_size_is_not_imported_askew(cast, tmp_path):
    crowd = cast(scenes=[{}])
    [cause] = add_annotations(crowd.project, coco(tmp_path, [thing()], width=HEIGHT, height=WIDTH)).refused
    assert f"{WIDTH} by {HEIGHT}" in cause and not crowd.masks()
