"""Every format of a release serves as truth: scored against itself, it is perfect."""

import io
import json

import pytest

from annotation.errors import InputError
from annotation.scoring import Task
from annotation.scoring.tables import headline
from pipeline import jobs, releases, scoring
from tests.frontend.samples import zipped
from tests.pipeline.cast import LEFT, Cast, Point

pytestmark = pytest.mark.django_db


def perfect_predictions(release, task):
    with releases.truth_of(release, scoring.FORMATS[task], "val") as truth:
        if task in (Task.LVIS, Task.COCO):
            annotations = json.loads(truth.read_text())["annotations"]
            return json.dumps([each | {"score": 1} for each in annotations]).encode()
        files = [path for path in truth.parent.rglob("*") if path.is_file()]
        return zipped({str(path.relative_to(truth.parent)): path.read_bytes() for path in files})


@pytest.mark.parametrize(
    ("workflow", "expected"),
    [("lvis", {"lvis", "coco", "panoptic"}), ("amodal", {"amodal", "depth"}), ("salient", {"saliency"})],
)
def test_a_release_scores_perfectly_against_itself(workflow, expected):
    points = [LEFT, Point(LEFT.x + 30, LEFT.y)]
    project = Cast("solo", scenes=[{"dog": points}], workflow=workflow).work().project
    releases.start(project, shares={"train": 0, "val": 100, "test": 0}, screen=False)
    jobs.run_due()
    release = project.releases.get()
    assert expected <= set(scoring.tasks_of(release))
    for task in scoring.tasks_of(release):
        file = io.BytesIO(perfect_predictions(release, task))
        options = {"name": "itself", "release": 1, "split": "val", "task": task, "iou": None}
        job = scoring.start_scoring(project, file, **options)
        jobs.run_due()
        job.refresh_from_db()
        assert (job.state, job.error, "upload" in job.arguments) == ("done", "", False)
        assert headline(task, job.result).endswith(" 100.0")
    for wrong, message in (({"release": 2}, "no release 2"), ({"split": "test"}, "It has: val")):
        with pytest.raises(InputError, match=message):
            scoring.start_scoring(project, file, **options | wrong)
