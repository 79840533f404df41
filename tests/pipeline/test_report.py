import pytest
from django.core.files.storage import default_storage
from pytest import approx

from annotation.geometry.figures import box_ring
from annotation.layering import store_scenes
from annotation.scenes import Region
from pipeline import report as reports
from pipeline.background import jobs
from pipeline.models import Account, Answer, Hour, Job
from pipeline.oversight import precision
from pipeline.report import counting
from tests.pipeline.cast import HEIGHT, LEFT, RIGHT, WIDTH
from tests.pipeline.test_amodal import STACK
from tests.pipeline.test_releases import SCENES, files_of, make


@pytest.fixture(autouse=True)
def own_storage_and_one_photo(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(counting, "SAMPLED_PHOTOS", 1)


def test_counts_are_exact_while_samples_are_small_and_repeatable(cast, monkeypatch):
    monkeypatch.setattr(counting, "SAMPLED_IMAGES", 2)
    project = cast(scenes=[*SCENES, {"dog": [LEFT], "cat": [RIGHT]}, {}]).work().project
    report = reports.make(project)
    assert (report.images, report.instances, report.images_with_masks) == (5, 6, 4)
    assert (report.instances_per_image, report.categories_per_image) == (1.2, 1)
    assert report.instance_counts.counts[:4] == [1, 2, 2, 0]
    counts = [(each.name, each.instances, each.images) for each in report.by_category]
    assert counts == [("dog", 3, 2), ("cat", 2, 2), ("puppy", 1, 1)]
    assert sum(sum(row[:16]) for row in report.centres) == approx(3 / 6)
    assert report.shapes.images == 2 and reports.make(project) == report


def test_a_project_with_nothing_in_it(cast):
    project = cast(scenes=()).project
    empty = reports.make(project)
    assert (empty.images, empty.instances_per_image, empty.relative_size.mean) == (0, 0, None)
    assert "0 with a mask" in reports.html(empty)


def test_scenes_and_missing_photos(cast):
    project = cast(scenes=[{}]).project
    sheet = project.sheets.select_related("image").get()
    w, h = WIDTH / 10, HEIGHT / 10
    boxes = [(0, 0, 2 * w, 2 * h), (w, 0, 3 * w, 2 * h), (5 * w, 5 * h, 7 * w, 7 * h)]
    store_scenes(project, {sheet: [Region("dog", False, [box_ring(*box)]) for box in boxes]})
    project.images.update(file="lost.jpg")
    assert not default_storage.exists("lost.jpg")
    report = reports.make(project)
    amodal = report.amodal
    assert (amodal.regions_per_image, amodal.points_per_region, amodal.convexity) == (3, 4, 1)
    assert (amodal.pixel_coverage, amodal.occluded_share, amodal.occlusion.mean) == approx((0.1, 1 / 3, 0.5))
    assert (amodal.component_size.counts[:3], amodal.component_layers.mean) == ([1, 1, 0], 1.5)
    assert "1 could not be read" in reports.html(report)
    project.images.update(file="")
    assert "Difficulty" not in [section.title for section in reports.sections_of(reports.make(project))]


def test_the_last_report_stays_until_the_next_is_done(cast):
    project = cast(scenes=[{}]).project
    assert reports.start(project) == reports.start(project) and not reports.latest(project)
    jobs.run_due()
    first, again = reports.latest(project), reports.start(project)
    assert reports.latest(project) == first and reports.unfinished(project) == again
    jobs.run_due()
    assert reports.latest(project).at > first.at and Job.objects.get(kind="report") == again


def test_a_release_has_its_report_and_the_audited_precision(cast):
    project = cast(scenes=SCENES).work().project
    first = make(project, formats=["lvis"], screen=False)
    assert "No random sample was audited" in first.datasheet
    jobs.run(precision.begin(project).pk)
    for audited in precision.current(project).masks.order_by("place"):
        precision.judge(audited, audited.place > 1)
    second = make(project, formats=["lvis"], screen=False)
    assert "a precision of 75.0%, with a 95% Wilson interval of 30.1% to 95.4%" in second.datasheet
    before, after = (files_of(release)["REPORT.html"].decode() for release in (first, second))
    assert '<dt>Instances</dt><dd class="figure">4<' in before
    assert before.replace("of release 1", "of release 2") == after


def test_time_per_region_is_the_time_spent_drawing(cast):
    project = cast("team", scenes=[STACK], workflow="amodal").work().project
    Answer.objects.update(seconds=90)
    for totals in (Account, Hour):
        totals.objects.all().delete()
    amodal = reports.make(project).amodal
    assert (amodal.seconds_per_region, amodal.component_layers.mean) == (30, 3)
