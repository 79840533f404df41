import json

import pytest

from benchmarks.files.command import check_polygons
from benchmarks.files.samples import write_truth

SPOILERS = {
    "missing": lambda annotations: annotations.pop(),
    "doubled": lambda annotations: annotations.append(annotations[0]),
    "relabelled": lambda annotations: annotations[0].update(category_id=80),
    "on another image": lambda annotations: annotations[0].update(image_id=2),
    "coarser": lambda annotations: annotations[0].update(
        segmentation=[[round(value, 1) for value in annotations[0]["segmentation"][0]]]
    ),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_an_export_with_one_wrong_polygon_does_not_pass(tmp_path, fault):
    path = tmp_path / "coco.json"
    write_truth(path, 2, lvis=False)
    check_polygons(path.read_bytes(), 2)
    coco = json.loads(path.read_bytes())
    SPOILERS[fault](coco["annotations"])
    with pytest.raises(RuntimeError, match="not the imported ones"):
        check_polygons(json.dumps(coco).encode(), 2)
