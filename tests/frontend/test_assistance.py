"""What is recorded of a model's help, and who sees it."""

import msgspec
import pytest
from django.urls import reverse

from annotation import geometry
from annotation.models import Mask
from pipeline.background import figures, jobs
from pipeline.dashboard.board import dashboard
from pipeline.models import Answer, Job
from pipeline.oversight import rulings, scenes
from pipeline.projects import join
from pipeline.quality.routes import pause_reason
from pipeline.quality.tallies import Tally
from pipeline.rules import RULE_SETS
from pipeline.stages import STAGES
from pipeline.stages.drawn import Note, SceneAnswer
from pipeline.stages.messages import Point
from pipeline.stages.review import ReviewAnswer
from pipeline.tasks import catch_up
from tests.frontend.test_dashboard import took
from tests.pipeline.cast import (
    APPROVE,
    HEIGHT,
    LEFT,
    MIDDLE,
    REJECT,
    RIGHT,
    WIDTH,
    Cast,
    outline,
    region,
    square,
)
from tests.pipeline.gold import add_gold
from tests.pipeline.test_releases import make
from tests.recount import check_dashboard

pytestmark = pytest.mark.django_db


@pytest.fixture
def read(client, lead, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    client.force_login(lead)

    def get(crowd, route, *args):
        join(crowd.project, lead, "lead")
        return client.get(reverse(route, args=[crowd.project.pk, *args]), follow=True)

    return get


def draws(person, assistance, half=10):
    task = person.task("segment")
    person.submit(task, outline(task.view.marked, half, assistance=assistance))
    return task


def test_only_the_paper_rules_forbid_it():
    assert [name for name, rules in RULE_SETS.items() if not rules.assist] == ["paper"]


def test_settings_say_how_to_get_the_model_and_let_a_lead_allow_it(read, client, monkeypatch):
    monkeypatch.setattr("frontend.pages.settings.model_status", lambda: "not_installed")
    crowd = Cast("paper", people=1)
    page = read(crowd, "settings").text
    assert "<code>make assist</code>" in page and "rules forbid it" in page
    url = reverse("api-project", args=[crowd.project.pk])
    client.patch(url, {"thresholds": {"assist": True}}, "application/json")
    assert "rules allow it" in read(crowd, "settings").text


def test_masks_record_it_and_leads_see_it_but_verifiers_do_not(read, monkeypatch):
    crowd = Cast(scenes=[{"dog": [LEFT, MIDDLE, RIGHT]}]).work("spot", "mark")
    drawer, verifier = crowd.people
    for how in ("picked", "refined", None):
        task = draws(drawer, how)
    # As it was stored before answers had the field.
    old = Answer.objects.filter(assignment=task.assignment)
    content = old.get().content
    del content["result"]["assistance"]
    old.update(content=content)
    drawer.submit(task, outline(task.view.marked))
    for verdict in (REJECT, APPROVE, APPROVE):
        assert b"picked" not in msgspec.json.encode(verifier.answers("verify", verdict))
    draws(verifier, None, 12)
    crowd.work().check()
    took(crowd.project, 4)

    assert [mask.assistance for mask in crowd.masks()] == ["refined", "", ""]
    assert "segment.picked.acceptance" in check_dashboard(read(crowd, "stage", "segment").text, crowd.project)
    ways = read(crowd, "api-dashboard").json()["assistance"]["segment"]
    assert ways["assisted"] == {"drawings": 2, "masks": 2, "seconds": 8, "judged": 2, "accepted": 1}
    assert ways["hand"] == {"drawings": 2, "masks": 2, "seconds": 8, "judged": 2, "accepted": 2}
    assert "refined by clicks" in read(crowd, "explorer-mask", crowd.masks()[0].pk).text
    assert "began as a model’s outline: 1 of 3 (33.3%)" in make(crowd.project, screen=False).datasheet

    monkeypatch.setattr(figures, "SMALL_IMAGES", 0)
    dashboard(crowd.project, with_assistance=True)
    for job in Job.objects.filter(kind=figures.COUNT):
        jobs.run(job.pk)
    assert read(crowd, "api-dashboard").json()["assistance"]["segment"] == ways

    instance = crowd.masks()[0].instance
    touched_up = geometry.make_shape([[square(instance, 10.2)]], WIDTH, HEIGHT)
    assert rulings.correct(instance, touched_up, False)[0].assistance == "edited"


def test_regions_keep_it_through_rounds_unseen_by_reviewers(read):
    crowd = Cast(scenes=[{"cup": [LEFT], "plate": [LEFT]}], workflow="amodal")
    drawer, reviewer = crowd.people
    drawer.answers(
        "scene", SceneAnswer([region("cup", LEFT, assistance="picked"), region("plate", Point(50, 50))])
    )
    seen = [reviewer.answers("review", ReviewAnswer(False, [Note("Look again")]))]
    crowd.work("scene")
    seen += [reviewer.answers("review", ReviewAnswer(True)), reviewer.task("order")]
    assert seen[-1] and b"picked" not in msgspec.json.encode(seen)
    crowd.work().check()

    wholes = (
        Mask.objects.filter(kind="amodal").order_by("instance__depth").values_list("assistance", flat=True)
    )
    assert list(wholes.all()) == ["picked", ""]
    assert "scene.assisted.acceptance" in check_dashboard(read(crowd, "stage", "scene").text, crowd.project)
    assert (
        "Whole outlines that began as a model’s outline: 1 of 2"
        in make(crowd.project, screen=False).datasheet
    )
    shape = geometry.make_shape([[square(LEFT, 24)]], WIDTH, HEIGHT)
    scenes.reshape(crowd.project, crowd.project.sheets.get(), 1, shape)
    assert list(wholes.all()) == ["edited", ""]


@pytest.mark.parametrize(("assistance", "careful"), [("picked", True), (None, True), ("picked", False)])
def test_quick_picks_are_not_haste_but_blind_ones_fail_gold(tmp_path, assistance, careful):
    crowd = Cast(scenes=[{"dog": [LEFT, MIDDLE, RIGHT]}], training=0, qualifying=6)
    crowd.work("spot", "mark")
    add_gold(crowd, tmp_path, 6)
    drawer = crowd.people[0]
    for _ in range(9):
        if not (task := drawer.task("segment")):
            break
        answer = crowd.right_answer(task) if careful else outline(task.view.marked, 4)
        if hasattr(answer.result, "parts"):
            answer.result.assistance = assistance
        drawer.submit(task, answer)
        drawer.member.answers.filter(assignment=task.assignment).update(
            seconds=1 if hasattr(answer.result, "parts") else 3
        )
        catch_up(crowd.project)

    drawer.member.refresh_from_db()
    tally = msgspec.convert(drawer.member.standings.get(stage="segment").tally, Tally)
    assert tally.gold_answers >= 3
    assert bool(pause_reason(drawer.member, STAGES["segment"])) is not careful
    assert (tally.hasty_share > 0, tally.outlines > 0) == (not assistance, not assistance)


@pytest.mark.parametrize(("half", "expected"), [(10, "edited"), (12, "")])
def test_a_redraw_is_assisted_if_it_keeps_the_models_corners(half, expected):
    first, second = Cast("team").work("spot", "mark").people
    draws(first, "picked")
    second.answers("verify", REJECT)
    draws(second, None, half)
    assert Mask.objects.get(round=2).assistance == expected
