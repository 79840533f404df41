"""Every format of a release serves as truth: scored against itself, it is perfect."""

import io
import json
import os
import sys

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.errors import InputError
from annotation.scoring import Task
from annotation.scoring.tables import headline
from pipeline import releases
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.models import Job
from pipeline.projects import create_project
from pipeline.releases import scoring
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
        assert (job.state, job.error, "files" in job.arguments) == ("done", "", False)
        assert headline(task, job.result).endswith(" 100.0")
    for wrong, message in (({"release": 2}, "no release 2"), ({"split": "test"}, "It has: val")):
        with pytest.raises(InputError, match=message):
            scoring.start_scoring(project, file, **options | wrong)


def test_an_upload_outlives_a_killed_run_and_goes_when_its_job_gives_up(monkeypatch):
    project = Cast(scenes=()).project
    job = transfers.start_upload(project, [("a.png", io.BytesIO(b"photo"))])
    place = job.arguments["files"][0]["file"]
    monkeypatch.setattr(transfers.uploading, "add_images", lambda *_, **__: sys.exit())
    with pytest.raises(SystemExit):
        jobs.run(job.pk)
    jobs.run_due()
    assert default_storage.exists(place)
    Job.objects.filter(pk=job.pk).update(attempts=jobs.MOST_STARTS)
    Job.objects.update(run_after=timezone.now())
    jobs.run_due()
    assert not default_storage.exists(place) and not project.jobs.filter(kind=transfers.CLEAN_UP)


def test_the_clean_up_deletes_old_uploads_that_no_job_holds():
    project, other = Cast(scenes=()).project, create_project("other")
    waiting = transfers.start_upload(other, [("a.png", io.BytesIO(b"photo"))]).arguments["files"]
    places = [each["file"] for each in waiting + transfers.stored([("a.png", io.BytesIO(b"photo"))] * 2)]
    for place in places[:2]:
        os.utime(default_storage.path(place), (0, 0))
    jobs.run(jobs.schedule(project, transfers.CLEAN_UP).pk)
    assert [default_storage.exists(place) for place in places] == [True, False, True]


def test_the_formats_of_a_release_agree_on_ids_and_an_empty_one_is_refused():
    cast = Cast("solo", scenes=[{}, {"dog": [LEFT]}]).work()
    project, sheets = cast.project, cast.project.sheets.order_by("image")
    for sheet in sheets:
        sheets.filter(pk=sheet.pk).update(searched_through=0)
        sheet.negatives.all().delete()
        releases.start(project, shares={"train": 0, "val": 100, "test": 0}, screen=False)
        jobs.run_due()
    ids = {}
    for format in ("lvis", "coco"):
        with releases.truth_of(releases.numbered(project, 1), format, "val") as truth:
            ids[format] = [each["id"] for each in json.loads(truth.read_text())["images"]]
    assert ids == {"lvis": [1, 2], "coco": [2]}
    with pytest.raises(InputError, match="all left out"):
        scoring.start_scoring(
            project, io.BytesIO(), name="", release=2, split="val", task=Task.COCO, iou=None
        )
