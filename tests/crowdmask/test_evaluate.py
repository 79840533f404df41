import json

import pytest

from tests.annotation.test_scoring import dataset, found, true
from tests.crowdmask.conftest import Installation


def test_scoring_needs_no_project_and_makes_no_home(tmp_path):
    crowdmask = Installation(tmp_path)
    truth = dataset([true()])
    truth["categories"][0]["name"] = "[/bold] dog"
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "found.json").write_text(json.dumps([found()]))
    files = "truth.json", "found.json"
    scores = crowdmask.json("evaluate", "lvis", *files, "--iou", "bbox")
    assert (scores["AP"], scores["APf"], "per_category" in scores) == (pytest.approx(1), None, False)
    assert "[/bold] dog" in crowdmask.run("evaluate", "lvis", *files, "--per-category").stdout
    assert "fewer negatives" in crowdmask.run("subsample-ap", "lvis", *files).stdout
    assert "not COCOA truth" in crowdmask.json("evaluate", "amodal", *files, status=1)["error"]
    assert not crowdmask.home.exists()
