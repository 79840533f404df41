"""Public datasets, imported and exported again."""

import json
from pathlib import PurePosixPath

import numpy as np
import pytest
from hotcoco.panoptic import PanopticEval
from PIL import Image

from annotation.export import export
from annotation.geometry import iou
from pipeline.importing.adding import add_annotations
from tests.annotation.samples import DATA, needs_data

pytestmark = needs_data


@pytest.fixture
def round_trip(cast, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"

    def run(file, format):
        crowd = cast("solo", scenes=[], workflow="amodal")
        added = add_annotations(crowd.project, file, photos=DATA / format / "images")
        assert added.refused == []
        assert crowd.work().project.questions.count() == 0
        export(crowd.project, format, tmp_path / "out", images=False)
        return read(tmp_path / "out/annotations.json")

    return run


def read(path):
    return json.loads(path.read_text())


def by_photo(file):
    names = {image["id"]: image["file_name"] for image in file["images"]}
    return {names[each["image_id"]]: each for each in file["annotations"]}


def assert_same_regions(published, ours, image):
    published = sorted(published, key=lambda region: region["order"])
    assert [region["order"] for region in ours] == list(range(1, len(published) + 1))
    for theirs, mine in zip(published, ours, strict=True):
        assert (mine["name"], mine["isStuff"]) == (theirs["name"].strip(), theirs["isStuff"])
        assert mine["segmentation"] == theirs["segmentation"]
        visible = [[region.get("visible_mask", [region["segmentation"]])] for region in (theirs, mine)]
        assert iou(*visible, image["width"], image["height"]) >= 0.99


def test_cocoa_keeps_its_order_depth_constraints_and_visible_masks(round_trip):
    file = DATA / "cocoa/derived_cocoa.json"
    back = round_trip(file, "cocoa")
    published, ours = by_photo(read(file)), by_photo(back)
    assert ours.keys() == published.keys()
    for image in back["images"]:
        theirs, mine = published[image["file_name"]], ours[image["file_name"]]
        assert mine["depth_constraint"] == theirs["depth_constraint"]
        assert_same_regions(theirs["regions"], mine["regions"], image)


@pytest.mark.parametrize("name", ["1.json", "3.json", "4.json"])
def test_the_flawed_cocoa_originals_import(round_trip, name):
    file = DATA / "cocoa/original" / name
    back = round_trip(file, "cocoa")
    [theirs], [mine], [image] = (
        read(file).get("annotations", [read(file)]),
        back["annotations"],
        back["images"],
    )
    assert mine["size"] == len(theirs["regions"])
    assert_same_regions(theirs["regions"], mine["regions"], image)


def test_panoptic_scores_a_pq_of_one_against_the_original(round_trip, tmp_path):
    file = DATA / "panoptic/panoptic.json"
    truth, back = read(file), round_trip(file, "panoptic")
    # An export numbers images and categories from 1, so names lead back to the original's ids.
    originals = {each["name"]: each for each in truth["categories"]}
    categories = {each["id"]: originals[each["name"]] for each in back["categories"]}
    assert all(each["isthing"] == categories[each["id"]]["isthing"] for each in back["categories"])
    published = by_photo(truth)
    for photo, annotation in by_photo(back).items():
        assert annotation["file_name"] == str(PurePosixPath(photo).with_suffix(".png"))
        assert_agrees_with_its_png(annotation, tmp_path / "out/annotations")
        annotation["image_id"] = published[photo]["image_id"]
        for segment in annotation["segments_info"]:
            segment["category_id"] = categories[segment["category_id"]]["id"]
        assert summary(annotation) == summary(published[photo])
    (tmp_path / "out/annotations.json").write_text(json.dumps(back))

    scoring = PanopticEval(file, tmp_path / "out/annotations.json")
    scoring.evaluate()
    assert [scoring.results()[group]["pq"] for group in ("All", "Things", "Stuff")] == [1, 1, 1]


def summary(annotation):
    return sorted((s["category_id"], s["iscrowd"], s["area"], s["bbox"]) for s in annotation["segments_info"])


def assert_agrees_with_its_png(annotation, folder):
    ids = np.asarray(Image.open(folder / annotation["file_name"]), np.int32) @ np.int32([1, 256, 65536])
    segments = annotation["segments_info"]
    assert sum(segment["area"] for segment in segments) == np.count_nonzero(ids)
    assert len({segment["id"] for segment in segments}) == len(segments)
    for segment in segments:
        x, y, width, height = segment["bbox"]
        inside = ids[y : y + height, x : x + width] == segment["id"]
        assert inside.sum() == segment["area"]
        assert all(side.any() for side in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
