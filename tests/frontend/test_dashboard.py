import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from pipeline import figures, jobs
from pipeline.dashboard.board import dashboard
from pipeline.models import Account, Answer, Assignment, Hour
from pipeline.models.pay import Terms
from pipeline.projects import configure, join
from pipeline.quality.standings import pause
from pipeline.stages.drafts import Note
from pipeline.stages.review import ReviewAnswer
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast
from tests.pipeline.gold import add_gold, gold_of
from tests.recount import check_figures, recount

SCENE = {"dog": [LEFT, RIGHT]}
REJECTIONS = {
    "verify": VerifyAnswer(False, ["spill", "coarse"]),
    "review": ReviewAnswer(False, [Note("The <b>tail</b> is missing")]),
}


@pytest.fixture
def open_page(client, lead):
    client.force_login(lead)

    def get(project, route, *args):
        join(project, lead, "lead")
        return client.get(reverse(route, args=[project.pk, *args]))

    return get


def shown(response):
    return [
        (name, html.unescape(text)) for name, text in re.findall(r'data-figure="(.*?)">(.*?)<', response.text)
    ]


def paid(crowd):
    crowd.project.rates.create(per_hour=36_000_000, since=timezone.now() - timedelta(days=99))
    Terms.objects.create(project=crowd.project, fee_percent=25)
    return crowd


def took(project, seconds, *, ago=timedelta()):
    """Have every answer so far take this long, and come this much earlier."""
    answers = Answer.objects.filter(member__project=project)
    answers.update(seconds=seconds, created_at=F("created_at") - ago)
    for member in project.members.all():
        for back, answer in enumerate(member.answers.order_by("-id")):
            sent = answer.created_at - timedelta(seconds=back * seconds)
            answers.filter(pk=answer.pk).update(created_at=sent)
            Assignment.objects.filter(answer=answer).update(leased_at=sent - timedelta(seconds=seconds))
    Hour.objects.all().delete()
    Account.objects.all().delete()


def half_done(workflow, folder):
    """With rejections, a flag, a task in hand, and where it can be had, gold that some get wrong."""
    judge = "review" if workflow == "amodal" else "verify"
    crowd = paid(Cast("team", 3, [SCENE], workflow, training=1, qualifying=1, negative_target=1))
    if workflow == "lvis":
        add_gold(crowd, folder, 3)
    crowd.work(*crowd.project.stage_names[: crowd.project.stage_names.index(judge)])
    rejected = False
    while not rejected:
        catch_up(crowd.project)
        for person in crowd.people:
            if task := person.task(judge):
                rejected |= not gold_of(task)
                person.submit(task, REJECTIONS[judge])
    crowd.work()
    crowd.add_images(SCENE, {"dog": [MIDDLE]}, SCENE)
    first, second, _ = crowd.people
    while gold_of(task := first.task()):
        first.submit(task, crowd.right_answer(task))
    first.flags(task)
    second.task()
    took(crowd.project, 20)
    return crowd.project, judge


@pytest.mark.parametrize("workflow", ["lvis", "amodal", "salient"])
def test_every_number_on_the_pages_and_in_the_api_matches_a_recount(workflow, open_page, tmp_path):
    project, judge = half_done(workflow, tmp_path)
    expected, board = recount(project), open_page(project, "api-dashboard").json()
    assert expected[f"{judge}.rejected.1"] and expected["spent"] > 0
    assert expected[f"{project.stage_names[0]}.flagged"] and (expected["gold_answers"] or workflow != "lvis")

    assert {"spent", "masks", f"{judge}.rejected"} <= check_figures(
        shown(open_page(project, "project")), project
    )
    for stage in board["stages"]:
        name = stage["stage"]
        assert len(check_figures(shown(open_page(project, "stage", name)), project)) >= 9
        for field in ("waiting", "leased", "flagged", "settled", "answers", "rejected", "gold_right"):
            assert stage[field] == expected[f"{name}.{field}"]
        assert sum(board["throughput"]["answers"].get(name, [])) == expected[f"{name}.answers"]
        for field, kind in (("decisions_by_answers", "took"), ("outcomes", "ended")):
            assert stage[field] == {key: expected[f"{name}.{kind}.{key}"] for key in stage[field]}
            assert sum(stage[field].values()) == stage["settled"]
    reasons = {
        f"reason.{each['round']}.{each['reason']}": each["votes"] for each in board["reasons"]["masks"]
    }
    assert reasons == {name: count for name, count in expected.items() if name.startswith("reason.")}
    assert ("&lt;b&gt;tail" if judge == "review" else "Too coarse") in open_page(project, "stage", judge).text
    assert [each["name"] for each in board["unspotted"]] == ["cat", "puppy"] * (workflow == "lvis")
    assert open_page(project, "stage", "nothing").status_code == 404


def test_the_forecast_waits_for_enough_images_and_then_comes_true(db):
    crowd = paid(Cast("team", 2, [SCENE] * 4, "salient")).work()
    project = crowd.project
    crowd.add_images(SCENE)
    early = dashboard(project).forecast
    assert (early.remaining, early.finish) == (None, None) and "So far: 4" in early.basis

    crowd.work().add_images(*[SCENE] * 5)
    took(project, 10, ago=timedelta(days=3))
    board = dashboard(project)
    forecast = board.forecast
    assert forecast.rough and board.throughput.unit == "days"
    assert sum(map(sum, board.throughput.answers.values())) == forecast.remaining.answers == 25
    # Half took three days, so the other half will too.
    assert abs(forecast.finish - timezone.now() - timedelta(days=3)) < timedelta(minutes=10)
    assert board.bottleneck.kind == "idle"
    Terms.objects.update(budget=1)
    assert (held := dashboard(project)).budget_note and not held.forecast.finish and not held.bottleneck
    Terms.objects.update(budget=None)
    configure(project, paused=True)
    assert dashboard(project).forecast.finish is None
    configure(project, paused=False)

    crowd.work("box")
    took(project, 10)
    assert dashboard(project).forecast.total_cost == pytest.approx(forecast.total_cost, rel=0.01)
    crowd.work()
    took(project, 10, ago=timedelta(hours=1))
    assert recount(project)["spent"] * 1e6 == pytest.approx(forecast.total_cost, rel=0.01)
    assert dashboard(project).forecast.remaining.questions == 0


def test_the_bottleneck_is_named_with_its_remedy(open_page):
    crowd = Cast("team", 2, [{"dog": [LEFT, MIDDLE, RIGHT]}] * 2, "salient").work("box")
    project, (drawer, other) = crowd.project, crowd.people
    drawer.submit(task := drawer.task("segment"), crowd.right_answer(task))
    assert dashboard(project).bottleneck is None

    # Five outlines of 45 minutes each are an hour's work for four people.
    took(project, 2700)
    slow = dashboard(project).bottleneck
    assert (slow.kind, slow.headline) == ("slow", "“Outline objects” needs two more qualified workers")
    took(project, 10, ago=timedelta(days=3))
    assert dashboard(project).bottleneck.kind == "idle"

    pause(other.member, "verify", "")
    page = open_page(project, "project")
    assert ("bottleneck", "“Verify masks” needs one more qualified worker") in shown(page)
    assert "lift a pause" in page.text


def test_a_large_project_is_served_from_its_last_count(open_page, monkeypatch):
    monkeypatch.setattr(figures, "SMALL_IMAGES", 0)
    crowd = Cast("team", 2, [SCENE]).work()
    project = crowd.project
    assert "Counting…" in open_page(project, "project").text
    assert "Counting…" in open_page(project, "stage", "verify").text
    assert open_page(project, "api-dashboard").status_code == 202
    assert open_page(project, "api-progress").json()["masks"] == 2
    jobs.run_due(project)

    with CaptureQueriesContext(connection) as queries:
        pages = [open_page(project, "project"), open_page(project, "stage", "verify")]
    assert all(check_figures(shown(page), project) for page in pages)
    assert not [
        each for each in queries if re.search("pipeline_(answer|hour)|annotation_negative", each["sql"])
    ]

    crowd.add_images(SCENE)
    progress = open_page(project, "api-progress").json()
    assert progress["counted_at"] and not progress["done"]
