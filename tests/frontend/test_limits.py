"""The limits listed in docs/deployment.md."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http.multipartparser import MultiPartParser
from django.test import Client

from frontend.api import allowances
from frontend.people import accounts
from tests.frontend.samples import script_of
from tests.pipeline.cast import Cast, Person


def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path):
    command = [sys.executable, "-m", "tests.frontend.past_limits", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert {words: said for words, said in json.loads(done.stdout).items() if words not in said} == {}


@pytest.mark.parametrize(
    ("route", "megabytes"),
    [
        ("/login/", 10),
        ("/api/projects/1/work/", 10),
        ("/api/projects/1/vocabulary/", 500),
        ("/api/projects/1/images/", 65_536),
    ],
)
def test_a_body_past_its_limit_is_refused_unread(client, db, route, megabytes):
    response = client.post(route, CONTENT_LENGTH=str(megabytes * 2**20 + 1))
    assert response.status_code == 413
    assert f"{megabytes:,} MB" in response.json()["detail"]


def test_only_a_leads_upload_is_read(project, lead, monkeypatch):
    parse, read = MultiPartParser.parse, []
    monkeypatch.setattr(MultiPartParser, "parse", lambda parser: read.append(parser) or parse(parser))

    def upload(user):
        browser = Client(enforce_csrf_checks=True, headers={"X-CSRFToken": "a" * 32})
        browser.cookies["csrftoken"] = "a" * 32
        browser.force_login(user)
        file = SimpleUploadedFile("a.zip", bytes(11 * 2**20))
        return browser.post(f"/api/projects/{project.pk}/images/", {"files": file}).status_code, len(read)

    assert [upload(Person(project).user), upload(lead)] == [(403, 0), (202, 1)]


@pytest.mark.parametrize(
    ("allowance", "per_minute", "method", "route"),
    [("CROPPED_PIXELS", 2 * 768**2, "GET", "image/?crop=0,0,9,9"), ("MODEL_CLICKS", 2, "POST", "assist/")],
)
def test_a_worker_can_order_only_so_much_in_a_minute(db, monkeypatch, allowance, per_minute, method, route):
    now = 0
    monkeypatch.setattr(allowances, "monotonic", lambda: now)
    for name, value in vars(allowances.Allowance(per_minute)).items():
        monkeypatch.setattr(getattr(allowances, allowance), name, value)
    cast = Cast(scenes=[{}, {}])
    greedy, other = [(script_of(each.user), each.task().image.url) for each in cast.people[:2]]

    def wait_for(client, url):
        return client.generic(method, url.removesuffix("image/") + route).get("Retry-After")

    assert [wait_for(*each) for each in (greedy, greedy, greedy, other)] == [None, None, "30", None]
    now = 30
    assert [wait_for(*greedy), wait_for(*greedy)] == [None, "30"]


def test_an_address_that_no_database_can_look_up_is_refused(client, project, lead):
    client.force_login(lead)
    home, cursor = f"/projects/{project.pk}/", base64.b64encode(b"p=first").decode()
    expected = {
        "/join/a%00/": 400,
        f"{home}vocabulary/?q=%00": 400,
        f"/projects/{2**63}/": 404,
        f"/api/projects/{2**63}/work/": 404,
        f"/api{home}images/?cursor={cursor}": 404,
    }
    assert {url: client.get(url).status_code for url in expected} == expected


def test_error_pages_and_static_files_have_the_content_security_policy(db, settings, monkeypatch):
    monkeypatch.setattr(accounts, "is_set_up", lambda: 1 / 0)
    client = Client(raise_request_exception=False)
    static = next(Path(accounts.__file__).parents[1].glob("static/console/*.css"))
    responses = [client.get(url) for url in (f"/static/console/{static.name}", "/nowhere/", "/login/")]
    responses.append(client.get("/", headers={"Host": "elsewhere.test"}))
    assert [each.status_code for each in responses] == [200, 404, 500, 400]
    assert {each["Content-Security-Policy"] for each in responses} == {settings.CONTENT_SECURITY_POLICY}
    responses[0].getvalue()
