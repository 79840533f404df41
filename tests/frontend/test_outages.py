"""A disk that takes no more, a bucket and a database that are away: each is named, and harms nothing."""

import io
import os
import resource
import time
import zipfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.utils import ConnectionHandler, OperationalError
from django.test import Client
from django.utils import timezone
from PIL import Image

from annotation.duplicates.groups import screen
from annotation.images import Source, add_images
from benchmarks.harness.services import free_port
from pipeline import releases
from pipeline.background import jobs, scratch
from pipeline.background.outages import Outage, outage_behind
from pipeline.models import Job
from tests.pipeline.cast import Cast


def noise(side=900):
    photo = io.BytesIO()
    Image.frombytes("RGB", (side, side), os.urandom(3 * side**2)).save(photo, "PNG", compress_level=0)
    return photo.getvalue()


@contextmanager
def full_disk(settings):
    """No file can grow as large as a photo. The database's own are inside a transaction, in memory."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, limits[1]))
    try:
        yield 507, Outage.FULL.value
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def absent_bucket(settings):
    before = settings.STORAGES
    options = {"endpoint_url": f"http://127.0.0.1:{free_port()}", "access_key": "a", "secret_key": "b"}
    bucket = {"BACKEND": "crowdmask.s3.Bucket", "OPTIONS": {"bucket_name": "photos", **options}}
    settings.STORAGES = before | {"default": bucket}
    try:
        yield 503, Outage.STORAGE.value
    finally:
        settings.STORAGES = before


@pytest.fixture(autouse=True)
def direct_and_hasty(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)


@pytest.fixture(params=[full_disk, absent_bucket])
def outage(request, settings):
    return partial(request.param, settings)


def stored(settings):
    return {path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


def run_again():
    Job.objects.update(run_after=timezone.now())
    jobs.run_due()


def test_an_upload_is_refused_whole_and_works_later(api, project, outage, settings):
    def upload():
        files = [SimpleUploadedFile("small.png", noise(50)), SimpleUploadedFile("large.png", noise())]
        return api.post(f"/api/projects/{project.pk}/images/", {"files": files}, format="multipart")

    with outage() as (status, cause):
        response = upload()
    assert (response.status_code, response.json()) == (status, {"detail": cause})
    assert not stored(settings)

    assert upload().status_code == 202
    jobs.run_due()
    assert project.images.count() == 2


def test_exports_and_releases_say_why_they_wait_and_then_finish(api, client, lead, outage, settings):
    crew = Cast("solo")
    project, photo = crew.project, noise()
    crew.work()
    add_images(project, [Source("noise.png", partial(io.BytesIO, photo))])
    project.members.create(user=lead, role="lead")
    export = api.post(f"/api/projects/{project.pk}/exports/", {"format": "coco", "partial": True}).json()
    before = stored(settings)

    with outage() as (_, cause):
        for _ in range(jobs.MOST_ATTEMPTS + 1):
            run_again()
    waiting = api.get(export["url"]).json()
    assert (waiting["state"], waiting["error"]) == ("due", f"{cause} This will be tried again.")
    assert stored(settings) == before
    client.force_login(lead)
    assert "This will be tried again." in client.get(f"/projects/{project.pk}/export/").text

    run_again()
    assert api.get(export["url"]).json()["error"] == ""
    with zipfile.ZipFile(io.BytesIO(api.get(export["download"]).getvalue())) as archive:
        assert photo in map(archive.read, archive.namelist())


def test_a_release_that_a_command_waits_for_fails_with_the_cause_and_uses_no_number(db, settings):
    crew = Cast("solo")
    crew.work()
    job = releases.start(crew.project, formats=["coco"], screen=False)
    with absent_bucket(settings) as (_, cause):
        jobs.run(job.pk, wait_out=False)
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", cause)

    releases.start(crew.project, formats=["coco"], screen=False)
    jobs.run_due()
    assert [release.number for release in crew.project.releases.all()] == [1]


def test_screening_does_not_take_absent_storage_for_unreadable_photos(db, settings):
    project = Cast("solo").project
    with absent_bucket(settings), pytest.raises(ConnectionError):
        screen(project)
    assert screen(project)["new"] == 1


@pytest.mark.parametrize("path", ["/", "/api/ping/"])
def test_pages_and_the_api_name_a_database_that_is_away(lead, path):
    away = {"ENGINE": "django.db.backends.postgresql", "NAME": "x", "HOST": "127.0.0.1", "PORT": free_port()}
    client = Client(raise_request_exception=False)
    client.force_login(lead)

    with connection.execute_wrapper(lambda *_: ConnectionHandler({"default": away})["default"].cursor()):
        response = client.get(path)
    assert response.status_code == 503
    assert "cannot reach its database" in response.text
    assert client.get(path, follow=True).status_code == 200


def test_a_full_database_is_an_outage_and_a_wrong_query_is_not(db, tmp_path):
    own = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "db"}})
    with own["default"].cursor() as cursor:
        cursor.execute("PRAGMA max_page_count = 1")
        for statement, outage in [("CREATE TABLE t (x)", Outage.FULL), ("SELECT x FROM t", None)]:
            with pytest.raises(OperationalError) as caught:
                cursor.execute(statement)
            assert outage_behind(caught.value) is outage
    own.close_all()


def test_what_killed_work_left_is_cleared_and_what_is_in_use_is_not(db, settings, tmp_path):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path
    abandoned, old, new = tmp_path / "scratch-dead", tmp_path / "tmp1.upload.zip", tmp_path / "tmp2.upload"
    (abandoned / "export").mkdir(parents=True)
    old.touch()
    new.touch()
    with scratch.scratch_folder() as in_use:
        for path in (abandoned, old, in_use.parent):
            os.utime(path, (0, time.time() - scratch.UPLOAD_SECONDS - 1))
        scratch.clear_abandoned()
        assert set(tmp_path.iterdir()) == {new, in_use.parent}
