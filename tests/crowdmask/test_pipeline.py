"""Photos in, dataset out, through everything real: HTTP, gunicorn, the broker and a Celery worker."""

import io
import json
import time
import zipfile
from itertools import cycle

import pytest
from PIL import Image

from benchmarks.harness import services
from tests.crowdmask.conftest import Installation
from tests.crowdmask.web import Visitor

SQUARE = [50, 40, 150, 40, 150, 110, 50, 110]
CENTRE = {"x": 100, "y": 75}


def answer_to(task, cat, has_cat):
    match task["view"]["stage"]:
        case "spot":
            found = has_cat and not task["view"]["spotted"]
            return {"spots": [{"category": cat, "at": CENTRE}] if found else []}
        case "mark":
            return {"fits": True, "points": [CENTRE]}
        case "segment":
            return {"result": {"kind": "outline", "parts": [[SQUARE]]}}
        case "verify":
            return {"approve": True}
        case "recall":
            return {"complete": True}
        case "negative":
            return {"present": False}


def prepare(crowdmask, rules):
    """A project with a red photo, which stands for a cat, and a blue one with nothing in it."""
    (crowdmask.folder / "names.txt").write_text("cat\n")
    crowdmask.run("create", "pets", "--rules", rules)
    crowdmask.run("add-vocabulary", "pets", "names.txt")
    crowdmask.run("add-images", "pets", crowdmask.photo("cat.png", "red"), crowdmask.photo("sky.png", "blue"))


def hire(crowdmask, server, *names):
    link = crowdmask.json("invite", "pets")["link"]
    workers = [Visitor(server.url) for _ in names]
    assert all(worker.sign_in(link, name) for worker, name in zip(workers, names, strict=True))
    return workers


def do_task(worker, task):
    red, _, blue = Image.open(worker.open(task["image"]["url"])).convert("RGB").getpixel((0, 0))
    (cat,) = worker.api("projects/1/categories/")
    answer = {"stage": task["view"]["stage"], **answer_to(task, cat["id"], has_cat=red > blue)}
    request = {"answers": [{"assignment": task["assignment"], "answer": answer}], "want": 0}
    assert worker.api("projects/1/work/", request)["saved"] == [task["assignment"]]


def work_to_the_end(workers):
    stages, deadline = set(), time.monotonic() + 120
    for worker in cycle(workers):
        reply = worker.api("projects/1/work/", {})
        if reply["tasks"]:
            stages.add(reply["tasks"][0]["view"]["stage"])
            do_task(worker, reply["tasks"][0])
        elif reply["idle"]["reason"] == "done":
            return stages
        else:
            assert time.monotonic() < deadline, reply
            time.sleep(0.1)


def start_export(lead):
    return lead.api("projects/1/exports/", {"format": "lvis"})


def download(lead, job):
    services.wait_until(lambda: json.load(lead.open(job["url"]))["state"] == "done", "the export")
    archive = zipfile.ZipFile(io.BytesIO(lead.open(job["download"]).read()))
    return json.loads(
        archive.read(next(name for name in archive.namelist() if name.endswith("annotations.json")))
    )


@pytest.fixture(params=["embedded", "production"])
def installation(request, tmp_path):
    if request.param == "embedded":
        yield request.getfixturevalue("crowdmask")
    else:
        with services.postgres(fsync="off") as database, services.redis() as redis:
            yield Installation(tmp_path, DATABASE_URL=database, REDIS_URL=redis)


def test_a_team_takes_photos_through_all_six_stages(installation):
    for module in ("pipeline", "shapely"):
        (installation.folder / f"{module}.py").write_text("raise SystemExit('A file of the user was run.')")
    prepare(installation, "team")
    with installation.serving() as server:
        lead = Visitor(server.url)
        assert lead.sign_in(server.setup_link, "Ada")

        stages = work_to_the_end(hire(installation, server, "Ben", "Cy"))
        dataset = download(lead, start_export(lead))

    assert stages == {"spot", "mark", "segment", "verify", "recall", "negative"}
    assert [mask["area"] for mask in dataset["annotations"]] == [7000]
    assert {image["file_name"]: image["neg_category_ids"] for image in dataset["images"]} == {
        "cat.png": [],
        "sky.png": [1],
    }
    assert installation.json("audit")["ok"]
    assert installation.log == ""
    assert not list(installation.folder.glob("celerybeat*"))


def test_work_goes_on_without_redis_and_catches_up_when_it_returns(crowdmask):
    port = services.free_port()
    crowdmask.environment["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
    prepare(crowdmask, "solo")
    with crowdmask.serving() as server:
        lead = Visitor(server.url)
        assert lead.sign_in(server.setup_link, "Ada")

        def answers_in_standings():
            return sum(standing["answers"] for standing in lead.api("projects/1/members/1/standings/"))

        # Down from the start, and then down after being up.
        for outage in (1, 2):
            do_task(lead, lead.api("projects/1/work/", {})["tasks"][0])
            job = start_export(lead)

            assert answers_in_standings() == outage - 1

            with services.redis(port):
                services.wait_until(lambda: answers_in_standings() == outage, "routing")  # noqa: B023
                assert download(lead, job)["categories"][0]["name"] == "cat"
