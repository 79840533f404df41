import json

import pytest

from annotation.models import Instance, Mask
from benchmarks.harness.backlog import backlog
from pipeline.database.bulk import insert


@pytest.mark.django_db
def test_values_that_look_like_separators_are_stored_as_they_are():
    backlog(1)
    instance = Instance.objects.get()
    outlines = [{"counts": "a\\N\\\\.\t'%s\"é", "size": [2, 3]}, [[1, 2.5, 3, 4, 5, 6]]]
    rows = [
        (instance.pk, json.dumps(each, indent="\t").replace("\n", "\r\n"), 1e-07, "[0,0,1,1]", crowd)
        for each, crowd in zip(outlines, [True, False], strict=True)
    ]

    ids = insert(Mask, ["instance_id", "segmentation", "area", "bbox", "crowd"], rows, round=0)

    stored = Mask.objects.order_by("id").values_list("id", "segmentation", "area", "crowd", "assistance")
    assert list(stored) == [(ids[0], outlines[0], 1e-07, True, ""), (ids[1], outlines[1], 1e-07, False, "")]
