"""Crowdmask's side of the comparison, through its API. Django must be set up first."""

import secrets
import time
from pathlib import Path

from django.contrib.auth.models import User

from annotation.models import Mask
from benchmarks.files import samples
from benchmarks.harness.backlog import add_gold, backlog, hire
from benchmarks.harness.load import Timings, drive
from benchmarks.harness.shapes import VERTICES
from benchmarks.loop import Workers
from benchmarks.peer.side import Api, Side
from frontend.people.accounts import create_token
from pipeline.models import Answer, Member
from pipeline.projects import create_project, join

POLL_SECONDS = 0.1


class Crowdmask(Side):
    def __init__(self, url: str, database: str, folder: Path) -> None:
        super().__init__(url, database)
        self.file = folder / "polygons.json"
        self.user = User.objects.create(username="lead")
        self.lead = Api(url)
        self.lead.headers["Authorization"] = f"Bearer {create_token(self.user, 'benchmark')}"

    def open_tasks(self, tasks: int, workers: int) -> None:
        project = backlog(tasks)
        add_gold(project)
        self.tokens = hire(project, workers)
        self.tidy_database()
        self.outliners = Workers(project.pk, "segment", 1)
        self.outliners.warm_up(self.url, self.tokens, project)

    def work(self, seconds: float) -> Timings:
        return drive(self.url, self.tokens, self.outliners.step, seconds)

    def lost(self) -> int:
        masks = Mask.objects.values_list("instance", "segmentation")
        outlined = {instance for instance, rings in masks if len(rings[0]) == 2 * VERTICES}
        answers = Answer.objects.values_list("assignment", "question__instance", "right")
        # An answer to gold is graded, and makes no mask.
        stored = {str(id) for id, instance, right in answers if instance in outlined or right}
        return len(set(self.outliners.acknowledged) - stored)

    def prepare_import(self, images: int) -> None:
        project = create_project(f"polygons {secrets.token_hex(4)}")
        join(project, self.user, Member.Role.LEAD)
        self.project = f"/api/projects/{project.pk}"
        samples.write_truth(self.file, images, lvis=False)

    def import_polygons(self) -> None:
        with self.file.open("rb") as file:
            self._finish(
                self.lead.call("POST", f"{self.project}/annotations/", files={"file": file}).json()["id"]
            )

    def export_polygons(self) -> bytes:
        wish = {"format": "coco", "images": False}
        job = self.lead.call("POST", f"{self.project}/exports/", json=wish).json()
        self._finish(job["id"])
        return self.lead.call("GET", job["download"]).content

    def _finish(self, job_id: str) -> None:
        while (job := self.lead.call("GET", f"{self.project}/jobs/{job_id}/").json())["state"] != "done":
            if job["state"] == "failed":
                raise RuntimeError(f"A job failed: {job['error']}")
            time.sleep(POLL_SECONDS)
