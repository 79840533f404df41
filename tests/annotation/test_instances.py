import json
import math

import pytest
import shapely

from annotation.errors import InputError
from annotation.formats import read_instances, scanner
from annotation.geometry import rle_of, to_shapely
from tests.annotation.samples import DATA, needs_data, square


def read(tmp_path, *annotations):
    file = {
        "images": [{"id": 0, "file_name": "a.jpg", "width": 40, "height": 30}],
        "categories": [{"id": 0, "name": "cat"}, {"id": 7, "name": "dog"}],
        "annotations": [
            {"id": number, "image_id": 0, "category_id": 7, "segmentation": [square(1, 2, 5)], **fields}
            for number, fields in enumerate(annotations)
        ],
    }
    (tmp_path / "file.json").write_text(json.dumps(file), encoding="utf-8-sig")
    return read_instances(tmp_path / "file.json")


def test_missing_fields_are_worked_out_and_given_ones_kept(tmp_path):
    rle = rle_of([square(1, 2, 5)], 40, 30)
    found = read(
        tmp_path,
        {"area": None, "iscrowd": 0.0, "id": 0.0},
        {"segmentation": rle | {"size": [30.0, "40"]}},
        {"segmentation": rle, "iscrowd": 1, "area": 9},
    )
    assert [(each.area, each.bbox, each.iscrowd) for each in found.annotations] == [
        (25, [1, 2, 5, 5], False),
        (25, [1, 2, 5, 5], False),
        (9, [1, 2, 5, 5], True),
    ]
    assert {number: term.name for number, term in found.categories.items()} == {0: "cat", 7: "dog"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"segmentation": [[0, 0, 5, 5]]}, "at least 3 points"),
        ({"segmentation": [[0, 0, 5, 5, 9, 0, 3]]}, "7 numbers"),
        ({"segmentation": [[0, 0, 5, 5, math.nan, 0]]}, "must be a number"),
        ({"segmentation": []}, "empty"),
        ({"segmentation": None}, "segmentation"),
        ({"segmentation": {"size": [5, 5], "counts": [0, 25]}}, "size"),
        ({"segmentation": {"size": [30, 40], "counts": [5, 2000]}}, "cannot be read"),
        ({"segmentation": {"size": [30, 40], "counts": [1200]}}, "no area"),
        ({"image_id": 3}, "image 3"),
        ({"category_id": 3}, "category 3"),
        ({"id": 0}, "same id"),
    ],
)
def test_a_bad_record_is_listed_by_id_and_the_rest_is_read(tmp_path, fields, cause):
    found = read(tmp_path, {}, fields, {})
    [bad] = found.bad_records
    assert (bad.kind, bad.id) == ("annotation", fields.get("id", 1))
    assert cause in bad.reason
    assert [annotation.id for annotation in found.annotations] == [0, 2]


@pytest.mark.parametrize("text", ["", "[]", '{"images": []}', "[" * 100_000], ids=len)
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "file.json").write_text(text)
    with pytest.raises(InputError, match="not a COCO or LVIS"):
        read_instances(tmp_path / "file.json")


@needs_data
@pytest.mark.parametrize("name", ["lvis_v0.5.json", "derived_v1_layout.json"])
def test_both_versions_of_lvis_name_the_photos_as_they_are_on_disk(name):
    found = read_instances(DATA / "lvis" / name)
    assert (found.federated, len(found.annotations), found.bad_records) == (True, 713, [])
    on_disk = {path.name for path in (DATA / "lvis" / "images").rglob("*.jpg")}
    assert on_disk and on_disk <= {image.file_name for image in found.images.values()}
    assert any(
        image.neg_category_ids and image.not_exhaustive_category_ids for image in found.images.values()
    )


@pytest.mark.parametrize(
    ("rings", "area", "bbox"),
    [
        ([[0, 0, 10, 10, 10, 0, 0, 10]], 50, [0, 0, 10, 10]),
        ([[0, 0, 30, 20, 30, 0, 0, 10]], 250, [0, 0, 30, 20]),
        ([square(0, 0, 5), square(10, 0, 5)], 50, [0, 0, 15, 5]),
        ([[0, 0, 20, 0, 20, 20, 0, 20, 0, 0, 5, 5, 5, 15, 15, 15, 15, 5, 5, 5]], 300, [0, 0, 20, 20]),
    ],
    ids=["bow tie", "uneven bow tie", "two pieces", "hole"],
)
def test_an_awkward_shape_stays_verbatim_and_is_measured_as_it_is_filled(tmp_path, rings, area, bbox):
    [found] = read(tmp_path, {"segmentation": rings}).annotations
    assert (found.segmentation, json.loads(found.text), found.area, found.bbox) == (rings, rings, area, bbox)
    assert to_shapely(rings).contains(shapely.Point(found.point))


def test_predictions_need_no_ids_and_keys_of_other_tools_are_passed_over(tmp_path):
    prediction = {"id": None, "score": 0.5, "text": "STOP", "point": 3}
    found = read(
        tmp_path, prediction, prediction | {"segmentation": [[0, 0, 1e300, 0, 5, 1e300]]}, prediction
    )
    assert [json.loads(each.text) for each in found.annotations] == [[square(1, 2, 5)]] * 2
    assert [bad.id for bad in found.bad_records] == ["#2 of image 0"]


@pytest.mark.parametrize("chunk", [150, 400, 10**6])
def test_text_that_looks_like_the_end_of_a_record_does_not_cut_it(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(scanner, "CHUNK", chunk)
    odd = [{"note": "}, {"}, {"more": [{}, {}]}, {"area": math.nan}, {"segmentation": [[0, 0, 1e300] * 2]}]
    found = read(tmp_path, *odd * 10)
    assert [each.id for each in found.annotations] == [id for id in range(40) if id % 4 != 3]
    assert len(found.bad_records) == 10
