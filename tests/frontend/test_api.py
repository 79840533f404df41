"""A lead's job, done by a script."""

import base64
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.template.loader import render_to_string
from PIL import Image

from frontend.api.base import Pages
from frontend.people import accounts
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.models import Job, Project
from pipeline.stages import STAGES
from tests.annotation.samples import encoded, exif, halves, plain
from tests.frontend.samples import flag_a_mask, zipped
from tests.pipeline.cast import LEFT, Cast


@pytest.fixture
def base(project):
    return f"/api/projects/{project.pk}/"


@pytest.fixture
def crew(lead):
    cast = Cast(scenes=[{"dog": [LEFT]}])
    accounts.adopt(cast.project)
    cast.base = f"/api/projects/{cast.project.pk}/"
    return cast


def upload(api, base, files):
    body = {"files": [SimpleUploadedFile("part", data) for data in files.values()], "names": list(files)}
    return api.post(f"{base}images/", body, format="multipart").json()


def finished(api, job):
    jobs.run_due()
    return api.get(job["url"]).json()


def stored(settings, folder):
    return list((settings.MEDIA_ROOT / folder).iterdir())


def test_the_schema_is_valid_and_has_tagged_unions(tmp_path):
    file = tmp_path / "schema.json"
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", f"--file={file}")
    types = json.loads(file.read_text())["components"]["schemas"]
    answers = types["Submission"]["properties"]["answer"]["discriminator"]["mapping"]
    assert set(answers) == set(STAGES)
    assert all(reference.rpartition("/")[2] in types for reference in answers.values())


@pytest.mark.parametrize(("people", "rules"), [(1, "solo"), (2, "team"), (5, "team"), (6, "adaptive")])
def test_the_number_of_people_picks_the_rules(api, people, rules):
    assert api.post("/api/projects/", {"name": "p", "people": people}).json()["rules"] == rules


@pytest.mark.parametrize(
    ("method", "route", "body", "message"),
    [
        ("post", "/api/projects/", {"name": "björk"}, "already exists"),
        ("post", "/api/projects/", {"name": "p", "people": 0}, "people: "),
        ("post", "/api/projects/", {"name": "p", "people": 2, "rules": "solo"}, "not both"),
        ("post", "/api/projects/", [], "dictionary"),
        ("patch", "{}", {"thresholds": {"spot_runs": 9}}, "spot_runs"),
        ("patch", "{}", {"pause": True}, "pause"),
        ("post", "{}vocabulary/", {}, "a file or some text"),
        ("post", "{}exports/", {"format": "voc"}, "format: "),
    ],
)
def test_bad_input_gets_one_plain_message(api, base, method, route, body, message):
    response = getattr(api, method)(route.format(base), body)
    assert response.status_code == 400
    assert message in response.json()["detail"]


def test_a_setting_changes_only_what_it_names(api, base):
    api.patch(base, {"paused": True, "thresholds": {"lease_minutes": 5}})
    now = api.patch(base, {"smallest_object": 12}).json()
    assert (now["paused"], now["in_force"]["lease_minutes"], now["smallest_object"]) == (True, 5, 12)


def test_photos_and_zips_are_added_and_refusals_named(api, base, settings):
    archive = zipped({"b/1.png": plain(2), "__MACOSX/b/._1.png": b"x", "cut.png": plain(3)[:60]})
    files = {"a/1.png": plain(1), "图.PNG": plain(4), "../copy.png": plain(1), "more.ZIP": archive}
    clutter = {"a/.DS_Store": b"x", "a/notes.txt": b"x"}

    result = finished(api, upload(api, base, files | clutter | {"broken.zip": b"PK", "empty.jpg": b""}))[
        "result"
    ]

    assert (result["added"], result["already_there"]) == (3, 1)
    assert [refusal["name"] for refusal in result["refused"]] == ["cut.png", "broken.zip", "empty.jpg"]
    assert {image["name"] for image in api.get(f"{base}images/").json()["results"]} == {
        "a/1.png",
        "b/1.png",
        "图.PNG",
    }
    assert stored(settings, "uploads") == []


def test_an_upload_survives_a_crash_of_its_job(api, base, monkeypatch, settings):
    job = upload(api, base, {"1.png": plain(1)})
    with monkeypatch.context() as patch:
        patch.setattr(transfers.uploading, "add_images", lambda *args, **options: 1 / 0)
        assert finished(api, job)["state"] == "due"
    Job.objects.update(run_after=job["created_at"])
    assert finished(api, job)["result"]["added"] == 1
    assert stored(settings, "uploads") == []


def test_images_come_in_pages(api, base, monkeypatch):
    monkeypatch.setattr(Pages, "page_size", 2)
    finished(api, upload(api, base, {f"{n}.png": plain(n) for n in range(3)}))
    last = api.get(api.get(f"{base}images/").json()["next"]).json()
    assert ([image["name"] for image in last["results"]], last["next"]) == (["2.png"], None)


def test_photo_and_thumbnail_are_upright(api, base, project):
    finished(api, upload(api, base, {"turned.jpg": encoded(halves((1600, 800)), "JPEG", exif=exif(6))}))
    for route, size in (("photo", (800, 1600)), ("thumbnail", (200, 400))):
        response = api.get(f"{base}images/{project.images.get().pk}/{route}/", HTTP_ACCEPT="image/jpeg")
        assert Image.open(io.BytesIO(response.getvalue())).size == size


def test_a_half_written_thumbnail_is_made_again(api, crew, settings):
    url = f"{crew.base}images/{crew.project.images.get().pk}/thumbnail/"
    whole = api.get(url).getvalue()
    [file] = (settings.MEDIA_ROOT / "thumbnails").rglob("*.jpg")
    file.write_bytes(whole[:100])
    assert api.get(url).getvalue() == file.read_bytes() == whole


def test_a_vocabulary_is_added_edited_and_merged(api, base):
    sheet = SimpleUploadedFile("terms.csv", b"Name;Definition\ndog;A canine\npuppy;A young dog\n")
    assert api.post(f"{base}vocabulary/", {"file": sheet}, format="multipart").json()["added"] == 2
    assert api.post(f"{base}vocabulary/", {"text": "Dog\ncat"}).json() == {"added": 1, "already_there": 1}
    before = api.get(f"{base}categories/")
    dog, puppy, _ = (category["id"] for category in before.json())
    assert api.get(f"{base}categories/", HTTP_IF_NONE_MATCH=before["ETag"]).status_code == 304

    api.patch(f"{base}categories/{dog}/", {"synonyms": ["hound"]})
    api.post(f"{base}categories/{puppy}/merge/", {"into": dog})

    after = api.get(f"{base}categories/", HTTP_IF_NONE_MATCH=before["ETag"]).json()
    assert [(each["name"], each["synonyms"], each["definition"]) for each in after] == [
        ("dog", ["hound", "puppy"], "A canine"),
        ("cat", [], ""),
    ]


def test_a_late_category_is_offered_a_pass(api, crew):
    crew.work().add_categories("bird")
    assert api.get(f"{crew.base}vocabulary/pass/").json()["images"] == 1
    api.post(f"{crew.base}vocabulary/pass/")
    assert crew.people[0].task("spot")


@pytest.mark.parametrize(("action", "state"), [("send-back", "open"), ("give-up", "settled")])
def test_a_flag_is_listed_and_decided(api, crew, action, state):
    judge, _ = flag_a_mask(crew, "Too dark")
    [flagged] = api.get(f"{crew.base}flags/").json()["results"]
    assert flagged["flags"] == [{"worker": judge.user.username, "reason": "Too dark"}]
    api.post(f"{crew.base}flags/{flagged['id']}/{action}/")
    assert crew.question("verify").state == state


def test_the_last_lead_stays(api, base, project):
    response = api.delete(f"{base}members/{project.members.get().pk}/")
    assert "at least one lead" in response.json()["detail"]


def test_an_export_downloads_as_a_zip(api, crew):
    crew.work().add_images({})
    Project.objects.update(name="björk")
    assert api.get(f"{crew.base}progress/").json()["masks"] == 1
    job = api.post(f"{crew.base}exports/", {"format": "coco"}).json()
    assert api.get(job["download"]).status_code == 404

    assert finished(api, job)["result"]["manifest"]["incomplete_images"] == {"not finished": 1}

    response = api.get(job["download"])
    assert "bj%C3%B6rk-coco" in response["Content-Disposition"]
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    assert archive.namelist() == ["annotations.json", "images/", "images/0.png", "manifest.json"]
    assert len(json.loads(archive.read("annotations.json"))["annotations"]) == 1


def test_only_the_latest_exports_are_kept(api, base, settings, monkeypatch):
    monkeypatch.setattr(transfers.cleaning, "EXPORTS_KEPT", 2)
    made = [finished(api, api.post(f"{base}exports/", {"format": "lvis"}).json())["id"] for _ in range(3)]
    assert [job["id"] for job in api.get(f"{base}exports/").json()] == [made[2], made[1]]
    assert len(stored(settings, "exports")) == 2


def test_pages_own_up_to_simulation_and_keep_text_as_text(client, lead, crew):
    Project.objects.update(simulated=True, name="<b>x</b>")
    flag_a_mask(crew, "<b>x</b>")
    crew.add_categories("<b>x</b>")
    client.force_login(lead)
    for page in ("", "images/", "vocabulary/", "people/", "queue/", "export/", "settings/"):
        html = client.get(f"/projects/{crew.project.pk}/{page}").text
        assert "Simulated project" in html
        assert "<b>" not in html


def test_the_error_page_needs_no_request():
    assert "Something went wrong" in render_to_string("500.html")


@pytest.mark.parametrize("route", ["members/", "duplicates/"])
def test_a_garbled_cursor_is_refused(api, base, route):
    cursor = base64.b64encode(b"p=no-number").decode()
    reply = api.get(base + route, {"cursor": cursor})
    assert (reply.status_code, reply.json()) == (404, {"detail": "Invalid cursor"})
