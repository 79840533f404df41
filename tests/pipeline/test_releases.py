import csv
import hashlib
import io
import json
import threading
import zipfile
from contextlib import ExitStack, nullcontext
from pathlib import Path
from random import Random

import pytest
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone
from PIL import Image
from skimage import data

from annotation.errors import InputError
from annotation.export import FORMATS
from annotation.export.snapshot import Snapshot
from annotation.images import add_images
from annotation.models import Sheet
from benchmarks.duplicates import altered
from pipeline import releases, screening
from pipeline.background import jobs
from pipeline.models import Answer, Job, Placement
from pipeline.quality.revocation import revoke
from pipeline.releases import archives, building, making, moment
from pipeline.report import counting
from pipeline.tasks import catch_up
from pipeline.vocabulary import categories
from tests.annotation.samples import encoded, exif, halves, outline, pair_on, source
from tests.pipeline.cast import LEFT, RIGHT, Cast
from tests.pipeline.gold import add_gold
from tests.pipeline.test_races import together

SCENES = [{"dog": [LEFT, RIGHT]}, {"puppy": [LEFT]}, {"cat": [RIGHT]}]
ALL_TRAIN, ALL_TEST = {"train": 100, "val": 0, "test": 0}, {"train": 0, "val": 0, "test": 100}


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def no_photos_in_reports(monkeypatch):
    """Measuring them is slow, and has tests of its own."""
    monkeypatch.setattr(counting, "SAMPLED_PHOTOS", 0)


def make(project, **options):
    job = releases.start(project, **options)
    jobs.run(job.pk)
    job.refresh_from_db()
    assert job.state == "done", job.error
    return project.releases.get(number=job.result["number"])


def download(release, format="lvis", photos=True):
    return b"".join(archives.read(releases.archive_of(release, format, photos=photos)))


def files_of(release, format="lvis", photos=True):
    with zipfile.ZipFile(io.BytesIO(download(release, format, photos))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def splits_of(release):
    return {row["added as"]: row["split"] for row in table(files_of(release)["CREDITS.csv"])}


def stored_files(settings):
    return [path for path in (settings.MEDIA_ROOT / "releases").rglob("*") if path.is_file()]


def test_a_release_is_whole_anonymous_and_frozen(cast, settings):
    cast = cast(scenes=SCENES).work()
    project = cast.project
    turned = encoded(halves(), "JPEG", exif=exif(6, located=True))
    add_images(project, [source("turned.jpg", turned, licence="<b>CC|BY", credit="=1+1")])
    first = make(project, formats=list(FORMATS))
    before = {(each["format"], each["photos"]): b"".join(archives.read(each)) for each in first.archives}

    for archive in first.archives:
        zipped = before[archive["format"], archive["photos"]]
        assert (len(zipped), hashlib.sha256(zipped).hexdigest()) == (archive["size"], archive["sha256"])
        files = files_of(first, archive["format"], archive["photos"])
        sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
        assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        assert all((row["file"] in files) == archive["photos"] for row in table(files["CREDITS.csv"]))
        everything = b"".join([zipped, *files.values()])
        assert not any(person.user.username.encode() in everything for person in cast.people)
    files = files_of(first)
    assert Image.open(io.BytesIO(files["images/turned.jpg"])).size == (20, 40)
    assert table(files["CREDITS.csv"])[-1]["credit"] == "'=1+1"
    assert r"| \<b\>CC\|BY | 1 |" in first.datasheet
    assert "4 of 4 masks (100.0%) were accepted by verifiers" in first.datasheet
    assert f"Of 12 image and category pairs, {3 + len(cast.negatives())} " in first.datasheet
    assert "1 image left out: not finished" in first.datasheet
    assert not any(files["images/0.png"] in path.read_bytes() for path in stored_files(settings))
    with releases.truth_of(first, "panoptic", "train") as path:
        names = {each["file_name"] for each in json.loads(path.read_bytes())["annotations"]}
        assert names and names == {each.name for each in path.with_suffix("").iterdir()}

    categories.merge(project, cast.category("puppy"), cast.category("dog"))
    screening.leave_out(project, [project.images.get(name="2.png").pk])
    cast.add_images({"dog": [LEFT]})
    cast.scenes |= {"turned.jpg": {}, "1.png": {"dog": [LEFT]}}
    second = make(cast.work().project)
    assert second.changes["masks"] == {"added": 1, "removed": 1, "changed": 1}
    assert second.changes["categories"] == {"added": 0, "removed": 1, "changed": 1}
    changed = {row["name"]: row["change"] for row in table(files_of(second)["CHANGES.csv"])}
    assert changed.items() >= {"puppy": "removed", "2.png": "removed", "3.png": "added"}.items()
    names = [{row[0] for row in each.sections[-2]["rows"]} for each in (first, second)]
    assert names[0] == names[1] and len(names[0]) == len(cast.people)
    assert not any(make(project).changes["images"].values())

    revoke(cast.people[0].member)
    catch_up(project)
    first.refresh_from_db()
    assert all(download(first, *which) == zipped for which, zipped in before.items())


def test_a_copy_joins_its_original_which_keeps_its_split_while_left_out(cast):
    project = cast(scenes=()).project
    coffee, cat = (encoded(Image.fromarray(each()), "JPEG") for each in (data.coffee, data.chelsea))
    add_images(project, [source("coffee.jpg", coffee)])
    make(project, formats=["lvis"], shares=ALL_TEST)
    screening.leave_out(project, [project.images.get().pk])
    add_images(project, [source("copy.jpg", altered(coffee, "cropped", Random(1))), source("cat.jpg", cat)])
    second = make(project, formats=["lvis"], shares=ALL_TRAIN)
    assert splits_of(second) == {"copy.jpg": "test", "cat.jpg": "train"}
    assert not second.changes["moved"]

    add_images(project, [source("leak.jpg", altered(coffee, "recompressed", Random(1)))])
    assert "was turned off" in make(project, formats=["lvis"], screen=False).datasheet
    last = make(project, formats=["lvis"])
    assert set(splits_of(last).values()) == {"train"}
    [moved] = table(files_of(last)["CHANGES.csv"])
    assert (moved["name"], moved["split before"], moved["split now"]) == ("copy.jpg", "test", "train")
    assert "moved to another split: 1." in last.datasheet


def test_a_photo_that_comes_during_screening_waits(cast, monkeypatch):
    cast, screen = cast(), moment.groups.screen
    with monkeypatch.context() as patch:
        patch.setattr(moment.groups, "screen", lambda *given: (screen(*given), cast.add_images({})))
        first = make(cast.project)
    assert set(splits_of(first)) == {"0.png"} and "wait for the next release: 1." in first.datasheet
    assert set(splits_of(make(cast.project))) == {"0.png", "1.png"}


@pytest.mark.parametrize(("module", "name"), [(building, "_write_credits"), (making, "_clear")])
def test_a_killed_build_is_retried_and_takes_one_number(cast, monkeypatch, settings, module, name):
    project = cast().project
    job = releases.start(project, formats=["lvis"])

    def die(*given):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(module, name, die)
        jobs.run(job.pk)
    assert project.releases.count() == Placement.objects.count() == (name == "_clear")
    Job.objects.update(run_after=timezone.now())
    jobs.run_due(project)
    assert [release.number for release in releases.finished(project)] == [1]
    assert len(stored_files(settings)) == 5


def test_a_download_resumes_from_any_byte_but_not_past_damage(cast):
    release = make(cast(scenes=[{}, {}, {}]).project, formats=["lvis"])
    archive, whole = releases.archive_of(release, "lvis", photos=True), download(release)
    photos = [each.file.read() for each in release.project.images.all()]
    edges = [whole.index(photo) + end for photo in photos for end in (0, len(photo))]
    for start in (1, len(whole) - 1, *(edge + step for edge in edges for step in (-1, 0, 1))):
        assert b"".join(archives.read(archive, start)) == whole[start:]
    shell = Path(default_storage.path(archive["shell"]))
    shell.write_bytes(b"?" + shell.read_bytes()[1:])
    with pytest.raises(InputError, match="has changed in storage"):
        next(archives.read(archive, len(whole) - 1))


def test_damaged_storage_fails_a_download_and_a_build_without_using_a_number(cast):
    project = cast().project
    first, path = make(project), Path(default_storage.path(project.images.get().file.name))
    photo = path.read_bytes()
    path.write_bytes(photo[::-1])
    with pytest.raises(InputError, match="has changed in storage"):
        download(first)
    with pytest.raises(InputError, match="has changed in storage"):
        list(archives.read(releases.archive_of(first, "lvis", photos=True), 1))
    path.unlink()
    releases.start(project)
    jobs.run_due(project)
    assert "0.png is missing from storage" in releases.unfinished(project).get().error
    path.write_bytes(photo)
    assert make(project).number == 2 and not releases.unfinished(project)


@pytest.mark.django_db(transaction=True)
def test_two_builds_at_once_follow_each_other(monkeypatch):
    project, both_built, publish = Cast().project, threading.Barrier(2), making._publish

    def wait_then_publish(release, splits):
        if release.number == 1:
            both_built.wait(60)
        publish(release, splits)

    monkeypatch.setattr(making, "_publish", wait_then_publish)
    made = together(*(lambda s=s: make(project, formats=["lvis"], shares=s) for s in (ALL_TRAIN, ALL_TEST)))
    assert sorted(each.number for each in made) == [1, 2]
    assert splits_of(made[0]) == splits_of(made[1])


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("isolated", [True, False])
def test_every_part_shows_one_moment_while_another_connection_writes(monkeypatch, isolated):
    project = Cast(scenes=[{}]).project
    Sheet.objects.update(status="finished", searched_through=3)
    pair = pair_on(project.sheets.get(), "dog", exhaustive=True)
    sheets = moment.Moment.sheets

    def write_then_read(self, **options):
        together(lambda: outline(pair))
        return sheets(self, **options)

    monkeypatch.setattr(moment.Moment, "sheets", write_then_read)
    outline(pair)
    with ExitStack() as cursors:
        if not isolated:
            unguarded = Snapshot(project.pk, connections["default"], cursors)
            monkeypatch.setattr(moment, "take_snapshot", lambda project: nullcontext(unguarded))
        release = make(project, formats=["lvis", "coco", "yolo"])
    counts = {release.masks, release.changes["masks"]["added"]}
    counts |= {
        len(json.loads(files_of(release, name)["train.json"])["annotations"]) for name in ("lvis", "coco")
    }
    counts.add(files_of(release, "yolo")["labels/train/0.txt"].count(b"\n"))
    assert pair.instances.count() == 5
    assert (counts == {1}) == isolated


def test_the_datasheet_measures_gold_without_practice(cast, tmp_path):
    cast = cast(qualifying=2, training=1)
    add_gold(cast, tmp_path, count=6)
    marked = Answer.objects.exclude(right=None).filter(question__stage="spot")
    cast.work("spot")
    tests = marked.exclude(assignment__purpose="training")
    Answer.objects.filter(pk=tests[0].pk).update(right=False)
    release, count = make(cast.project, formats=["lvis"]), tests.count()
    assert count < marked.count() and sum(release.splits.values()) == 1
    assert f"| Spot categories | {count} | {1 - 1 / count:.1%} |" in release.datasheet


@pytest.mark.parametrize(("workflow", "format"), [("amodal", "cocoa"), ("salient", "saliency")])
def test_other_workflows_are_released_in_their_own_format(cast, workflow, format):
    release = make(cast("solo", workflow=workflow).work().project)
    assert "0 of 1 masks (0.0%) were accepted by verifiers" in release.datasheet
    with releases.truth_of(release, format, "train") as path:
        assert [each.name for each in path.with_suffix("").iterdir()] == ["0.png"]
