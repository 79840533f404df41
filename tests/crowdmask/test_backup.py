import gzip
import hashlib
import io
import json
import shutil
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from subprocess import run

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

import frontend.migrations
from annotation.errors import InputError
from benchmarks.harness import services
from crowdmask.backup import archive, rows, saving
from crowdmask.backup.restoring import restore
from crowdmask.backup.saving import back_up
from frontend.models import Link
from frontend.people import accounts
from pipeline import releases
from pipeline.audit import audit
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.models import Answer, Job, Project
from pipeline.models.studies import Study
from tests.crowdmask.conftest import Installation
from tests.frontend import world
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import LEFT, Cast

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_storage(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.tar"


def empty():
    call_command("flush", interactive=False, verbosity=0, inhibit_post_migrate=True)
    shutil.rmtree(default_storage.location, ignore_errors=True)


def every_row():
    tables = rows.tables_of(apps)
    return {name: list(table._base_manager.order_by("pk").values()) for name, table in tables.items()}


def elsewhere(work):
    """On another connection, which fails the test if it is kept waiting."""

    def and_close():
        with closing(connection):
            work()

    ThreadPoolExecutor(1).submit(and_close).result(timeout=30)


def test_every_row_comes_back_even_after_a_restore_that_died(file, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "READ_AT_ONCE", 3)
    monkeypatch.setattr(rows, "BATCH_BYTES", 100)
    ids = world.build(accounts.create_first_lead("Lead", PASSWORD), tmp_path).ids
    project = Project.objects.get(pk=ids["project_id"])
    project.categories.filter(name="cat").update(merged_into=project.categories.get(name="puppy"))
    photo = Path(project.images.earliest("pk").file.path)
    pixels, saved = photo.read_bytes(), back_up(file)
    Job.objects.filter(kind="export").delete()
    before = every_row()
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="already exists"):
        back_up(file)
    with pytest.raises(InputError, match="already has accounts"):
        restore(file)

    def die(done, total):
        if done > saved.rows:
            raise KeyboardInterrupt

    empty()
    Link.objects.create(digest="for a first lead", expires_at=project.created_at)
    with pytest.raises(KeyboardInterrupt):
        restore(file, die)
    assert not User.objects.exists()
    photo.write_bytes(b"another installation's")
    with pytest.raises(InputError, match="already holds another file"):
        restore(file)
    photo.write_bytes(pixels[:20])
    restored = restore(file)
    assert (restored.rows, restored.files) == (saved.rows, saved.files)
    assert every_row() == before
    assert photo.read_bytes() == pixels


@pytest.mark.parametrize("guarded", [True, False])
def test_a_backup_shows_one_moment_while_work_goes_on(file, monkeypatch, guarded):
    cast = Cast(rules="solo", scenes=[{"dog": [LEFT]}]).work("spot")
    before, once = every_row(), [cast.work]
    if not guarded:
        monkeypatch.setattr(saving, "_one_moment", nullcontext)
    back_up(file, lambda *_: once and elsewhere(once.pop()))
    assert Answer.objects.count() > len(before["pipeline_answer"])
    empty()
    restore(file)
    assert (every_row() == before) == guarded
    assert not audit(cast.project)


def test_an_upload_that_is_read_meanwhile_is_kept_and_a_lost_photo_is_named(file, tmp_path):
    cast, once = Cast(rules="solo"), [jobs.run_due]
    lost = cast.project.images.get().file.name
    default_storage.delete(lost)
    for colour in "red", "blue":
        photo = Installation(tmp_path).photo(f"{colour}.png", colour)
        transfers.start_upload(cast.project, [(photo.name, io.BytesIO(photo.read_bytes()))])
    assert back_up(file, lambda *_: once and elsewhere(once.pop())).missing == [lost]
    empty()
    restore(file)
    jobs.run_due()
    assert set(cast.project.images.values_list("name", flat=True)) == {"0.png", "red.png", "blue.png"}
    assert not list(tmp_path.glob(".*"))


def resealed(file, name=None, data=b"", type=tarfile.REGTYPE, **changes):
    """A backup with a true checksum, and another header or one more entry."""
    header = json.load(next(held := archive.entries(file, ""))[1]) | changes
    held.close()
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for each, content in [(archive.HEADER, json.dumps(header).encode()), *[(name, data)] * bool(name)]:
            entry = tarfile.TarInfo(each)
            entry.size, entry.type = len(content), type if each == name else tarfile.REGTYPE
            tar.addfile(entry, io.BytesIO(content))
    return out.getvalue() + hashlib.sha256(out.getvalue()).hexdigest().encode()


def test_a_bad_archive_is_refused_and_nothing_is_written(file, tmp_path, monkeypatch):
    Cast(rules="solo")
    back_up(file)
    empty()
    monkeypatch.setattr(archive, "LARGEST_ENTRY", 2**20)
    whole, users = file.read_bytes(), "rows/auth_user/0.jsonl.gz"
    for data, cause in [
        (b"", "not a Crowdmask backup"),
        (whole[:30], "cut short"),
        (whole[:-1], "cut short"),
        (whole[:-200] + b"x" + whole[-199:], "altered"),
        (resealed(file, format=2), "newer version"),
        (resealed(file, migrations=[["pipeline", "9999_later"]]), "newer version"),
        (resealed(file, columns={}), "tables are not those"),
        (resealed(file, "files/../outside"), "no place"),
        (resealed(file, f"files/{tmp_path}/outside"), "no place"),
        (resealed(file, "files/link", type=tarfile.SYMTYPE), "not a plain file"),
        (resealed(file, users, gzip.compress(bytes(2**21))), "inflates"),
        (resealed(file, users, b"plain"), "damaged"),
        (resealed(file, users, gzip.compress(b"[1]")), "a row of auth_user"),
    ]:
        (bad := tmp_path / "bad.tar").write_bytes(data)
        with pytest.raises(InputError, match=cause):
            restore(bad)
    assert {path.name for path in tmp_path.iterdir()} == {"backup.tar", "bad.tar"}
    assert not User.objects.exists()


LATER = """
from django.db import migrations

def shout(apps, editor):
    apps.get_model("frontend", "Token").objects.update(name="MIGRATED")

class Migration(migrations.Migration):
    dependencies = [("frontend", "{last}")]
    operations = [migrations.RunPython(shout)]
"""


def test_a_later_version_migrates_what_it_restores(file, tmp_path, settings, monkeypatch):
    accounts.create_token(accounts.create_first_lead("Lead", PASSWORD), "script")
    back_up(file)
    empty()
    later = shutil.copytree(Path(frontend.migrations.__file__).parent, tmp_path / "later_migrations")
    (later / "9999_later.py").write_text(LATER.format(last=max(later.glob("0*.py")).stem))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"frontend": "later_migrations"}
    call_command("migrate", verbosity=0, skip_checks=True)
    try:
        restore(file)
        assert User.objects.get().tokens.get().name == "MIGRATED"
    finally:
        MigrationRecorder(connection).record_unapplied("frontend", "9999_later")


def test_masks_and_tokens_stored_in_the_first_format_are_migrated():
    crowd = Cast("solo").work()
    crowd.project.studies.create(name="Pilot", kind="prolific_lookup", api_token="the-token")
    [mask] = crowd.masks().values()
    for app in ("pipeline", "annotation"):
        call_command("migrate", app, "0001_initial", verbosity=0, skip_checks=True)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT api_token FROM pipeline_study")
            assert cursor.fetchall() == [("the-token",)]
    finally:
        call_command("migrate", verbosity=0, skip_checks=True)
    assert "the-token" not in str(Study.objects.values().get())
    assert Study.objects.get().api_token == "the-token"
    assert list(crowd.masks().values()) == [mask]


GO_ON = """
import hashlib, sys, django
django.setup()
from django.conf import settings
from django.contrib.auth import authenticate
from django.test import Client
from pipeline.audit import audit
from pipeline.models import Project
from tests.pipeline import cast

token, password, url, sha256, key = sys.argv[1:]
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
assert authenticate(username="Lead", password=password) and settings.SECRET_KEY == key
assert not audit(Project.objects.get())
reply = Client(HTTP_HOST="localhost").get(url, HTTP_AUTHORIZATION=f"Bearer {token}")
assert hashlib.sha256(reply.getvalue()).hexdigest() == sha256
cast.serial = cast.count(10**6)
moved = cast.Cast.__new__(cast.Cast)
moved.project, moved.scenes = Project.objects.get(), {"0.png": {"dog": [cast.LEFT]}}
moved.add_categories("fox")
moved.add_images({"fox": [cast.LEFT]})
moved.people = [cast.Person(moved.project)]
moved.work().check()
assert moved.masks().count() == 2
"""


def test_an_installation_moves_to_postgresql(file, tmp_path, settings):
    token = accounts.create_token(accounts.create_first_lead("Lead", PASSWORD), "script")
    project = Cast(rules="solo").work().project
    accounts.adopt(project)
    releases.start(project, formats=["lvis"])
    jobs.run_due()
    sha256 = releases.archive_of(project.releases.get(), "lvis", photos=True)["sha256"]
    saved = back_up(file)
    with services.postgres(fsync="off") as url:
        new = Installation(tmp_path, DATABASE_URL=url)
        assert new.json("restore", file)["rows"] == saved.rows
        download = f"/api/projects/{project.pk}/releases/1/archives/lvis/"
        arguments = [sys.executable, "-c", GO_ON, token, PASSWORD, download, sha256, settings.SECRET_KEY]
        environment = new.environment | {"DJANGO_SETTINGS_MODULE": "crowdmask.settings"}
        run(arguments, env=environment, cwd=ROOT, check=True)
