import json
from pathlib import Path

import pytest

from annotation.errors import InputError
from annotation.export import export
from pipeline.audit import audit
from pipeline.models import Project
from pipeline.simulation.run import simulate

COCO = Path(__file__).parents[3] / "shared" / "data" / "coco"
pytestmark = [pytest.mark.django_db, pytest.mark.skipif(not COCO.exists(), reason="needs the COCO sample")]


@pytest.fixture
def truth(tmp_path):
    """A few of the photos, one of them with a crowd region."""
    whole = json.loads((COCO / "instances.json").read_text())
    crowded = next(each["image_id"] for each in whole["annotations"] if each["iscrowd"])
    kept = {crowded, *(image["id"] for image in whole["images"][1:5])}
    whole["images"] = [image for image in whole["images"] if image["id"] in kept]
    whole["annotations"] = [each for each in whole["annotations"] if each["image_id"] in kept]
    (tmp_path / "truth.json").write_text(json.dumps(whole))
    return tmp_path / "truth.json"


def run(name, truth, **options):
    return simulate(name, truth, COCO / "images", workflow="lvis", **options)


@pytest.mark.parametrize(
    ("workflow", "truth", "photos"),
    [
        ("amodal", "cocoa/derived_cocoa.json", "cocoa"),
        ("salient", "saliency/mtms300/gt", "saliency/mtms300/images"),
    ],
)
def test_a_perfect_crowd_gives_back_the_truth_of_the_other_workflows(workflow, truth, photos):
    result = simulate(
        "p", COCO.parent / truth, COCO.parent / photos, workflow=workflow, rules="team", crowd="perfect"
    )
    assert (result.quality.precision, result.quality.recall_at_95) == (1, 1)
    assert result.quality.depth_accuracy == (1 if workflow == "amodal" else None)
    assert audit(Project.objects.get(name="p")) == []


def test_a_perfect_crowd_gives_the_truth_back(truth, tmp_path):
    result = run("p", truth, rules="paper", crowd="perfect")

    quality = result.quality
    assert (quality.precision, quality.recall_at_95, quality.false_negatives, quality.false_exhaustive) == (
        1,
        1,
        0,
        0,
    )
    assert result.answers == sum(result.answers_by_stage.values())
    project = Project.objects.get(name="p")
    assert audit(project) == []
    export(project, "lvis", tmp_path / "out", images=False)
    exported = json.loads((tmp_path / "out" / "annotations.json").read_text())
    assert len(exported["annotations"]) == quality.objects
    assert sum(len(image["not_exhaustive_category_ids"]) for image in exported["images"]) == 1
    assert "imulated" in json.dumps(exported["info"])


def test_the_same_seed_gives_the_same_run(truth):
    first, second = (run(name, truth, rules="team", crowd="vetted", workers=4, seed=3) for name in "ab")
    assert (first.answers_by_stage, first.quality) == (second.answers_by_stage, second.quality)
    assert 0.5 < first.quality.mean_iou < 1


def test_too_few_workers_are_refused_before_anything_is_made(truth):
    with pytest.raises(InputError, match="6 to"):
        run("p", truth, rules="paper", crowd="perfect", workers=5)
    assert not Project.objects.exists()
