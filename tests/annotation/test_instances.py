import json
import math

import pytest

from annotation.errors import InputError
from annotation.formats import read_instances
from annotation.geometry import rle_of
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
