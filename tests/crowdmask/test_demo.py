import json
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.harness import services
from benchmarks.harness.services import wait_until
from pipeline.workflows import WORKFLOWS
from tests.crowdmask.conftest import Installation
from tests.crowdmask.web import Visitor

# The espresso cup, as somebody in a hurry would draw it.
CUP = [285, 18, 375, 48, 408, 115, 375, 220, 310, 280, 205, 302, 174, 140, 195, 52]


class Demo:
    def __init__(self, announced):
        self.announced = announced
        self.home = Path(announced["home"])
        self.turn_to("lvis")
        self.lead, self.worker = (self.enter(announced[link]) for link in ("lead_link", "worker_link"))

    def turn_to(self, workflow):
        self.project = f"projects/{self.announced['projects'][workflow]}/"

    def enter(self, link):
        visitor = Visitor(link)
        assert visitor.open(link).status == 200
        # The work page sets the CSRF cookie.
        visitor.open(f"/{self.project}work/")
        return visitor

    def waiting(self):
        return {offer["stage"]: offer["waiting"] for offer in self.worker.api(f"{self.project}work/")}

    def tasks(self, stage, want=48):
        return self.worker.api(f"{self.project}work/", {"stage": stage, "want": want})["tasks"]

    def answer(self, task, **answer):
        submission = {"assignment": task["assignment"], "answer": {"stage": task["view"]["stage"], **answer}}
        self.worker.api(f"{self.project}work/", {"answers": [submission], "want": 0})

    def draw(self, task, ring):
        """Returns what the crowd made of the mask."""
        self.answer(task, result={"kind": "outline", "parts": [[ring]]})
        latest = """
            SELECT m.status FROM annotation_mask m
            JOIN pipeline_question q ON q.mask_id = m.id
            JOIN pipeline_member p ON p.id = q.author_id
            JOIN auth_user u ON u.id = p.user_id
            WHERE u.is_active ORDER BY m.id DESC
        """
        with closing(sqlite3.connect(self.home / "crowdmask.sqlite3")) as database:
            wait_until(lambda: database.execute(latest).fetchall()[0] != ("pending",), "the crowd's votes")
            return database.execute(latest).fetchall()[0][0]


@contextmanager
def running_demo(installation, *arguments):
    command = [*services.CROWDMASK, "demo", "--json", *arguments]
    with (
        (installation.folder / "server.log").open("w") as log,
        services.running(
            command, env=installation.environment, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        line = process.stdout.readline()
        assert line, installation.log
        yield Demo(json.loads(line))
    assert process.returncode == 0
    assert "Traceback" not in installation.log


def test_a_visitor_finds_work_everywhere_and_real_data_is_untouched(tmp_path):
    real = Installation(
        tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/home/real.sqlite3", CROWDMASK_URL="https://localhost"
    )
    real.home.mkdir()
    with running_demo(real) as demo:
        assert urlsplit(demo.lead.url).hostname != urlsplit(demo.worker.url).hostname
        assert demo.enter(demo.announced["lead_link"]).api(demo.project)["simulated"]
        for workflow in ("amodal", "salient", "lvis"):
            demo.turn_to(workflow)
            before = demo.waiting()
            assert list(before) == list(WORKFLOWS[workflow])
            assert all(before.values())

        cup, second = demo.tasks("segment", want=2)
        assert cup["category"]["name"] == "cup"
        assert demo.draw(cup, CUP) == "accepted"
        assert demo.draw(second, [0, 0, 590, 0, 590, 390, 0, 390]) == "rejected"
        assert demo.waiting()["mark"] == before["mark"]

        for task in demo.tasks("verify"):
            demo.answer(task, approve=True)
        wait_until(lambda: all(demo.waiting().values()), "more masks to verify")

        demo.turn_to("salient")
        (task,) = demo.tasks("segment", want=1)
        assert demo.draw(task, CUP) == "accepted"

        demo.turn_to("amodal")
        (task,) = demo.tasks("scene", want=1)
        demo.answer(task, regions=[{"name": "cup", "stuff": False, "parts": [[CUP]]}])
        wait_until(lambda: any(task["view"]["notes"] for task in demo.tasks("scene")), "the crowd's review")

    assert not demo.home.exists()
    assert list(real.home.iterdir()) == []


def test_the_crowd_goes_along_on_a_photo_that_the_lead_adds(tmp_path):
    installation = Installation(tmp_path)
    with running_demo(installation, "--port", "0") as demo:
        with installation.photo("dog.png", "brown").open("rb") as photo:
            body = encode_multipart(BOUNDARY, {"files": photo})
        assert demo.lead.post(f"/api/{demo.project}images/", body, MULTIPART_CONTENT).status == 202
        dog = next(
            each["id"] for each in demo.worker.api(f"{demo.project}categories/") if each["name"] == "dog"
        )

        def task_on_the_photo(stage):
            found = []

            def look():
                for task in demo.tasks(stage):
                    if task["image"]["width"] == 200:
                        found.append(task)
                    elif stage == "spot":
                        demo.answer(task, spots=[])
                return found

            wait_until(look, f"the photo to reach {stage}")
            return found[0]

        points = [{"x": 100, "y": 75}, {"x": 180, "y": 20}]
        demo.answer(task_on_the_photo("spot"), spots=[{"category": dog, "at": points[0]}])
        demo.answer(task_on_the_photo("mark"), fits=True, points=points)
        ring = [60, 40, 140, 40, 140, 110, 60, 110]
        assert demo.draw(task_on_the_photo("segment"), ring) == "accepted"
        # The same outline again is nowhere near the second dog.
        assert demo.draw(task_on_the_photo("segment"), ring) == "rejected"
