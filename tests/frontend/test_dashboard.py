import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from pipeline.amodal import send_on
from pipeline.background import figures, jobs
from pipeline.dashboard.board import dashboard
from pipeline.models import Account, Answer, Assignment, Hour
from pipeline.models.pay import Terms
from pipeline.oversight import precision
from pipeline.projects import configure, join
from pipeline.quality.revocation import revoke
from pipeline.quality.standings import pause
from pipeline.stages.drawn import Note
from pipeline.stages.review import ReviewAnswer
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up
from pipeline.vocabulary.retiring import retire
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast
from tests.pipeline.gold import add_gold, gold_of
from tests.recount import check_dashboard, recount
from tests.recount.crew import check_pay, check_people

ONE, SCENE = {"dog": [LEFT]}, {"dog": [LEFT, RIGHT]}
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


def spread(project, minutes):
    """Have the answers differ in length and come this far apart, with a change of rate half-way."""
    answers = list(Answer.objects.filter(member__project=project).order_by("id"))
    gap = timedelta(minutes=minutes)
    first = (timezone.now() - gap * len(answers)).replace(minute=0)
    for place, answer in enumerate(answers):
        answer.seconds, answer.created_at = 5 + place * 7 % 40, first + place * gap
    Answer.objects.bulk_update(answers, ["seconds", "created_at"])
    Assignment.objects.filter(answer__in=answers).update(leased_at=first - gap)
    prices = dict.fromkeys(project.stage_names[1:], 30_000)
    project.rates.create(per_hour=9_000_000, per_answer=prices, since=first + gap * (len(answers) // 2))
    Hour.objects.all().delete()
    Account.objects.all().delete()


def reject_all(crowd, judge):
    crowd.work(*crowd.project.stage_names[: crowd.project.stage_names.index(judge)])
    while crowd.project.questions.filter(stage=judge, state="open").exists():
        for person in crowd.people:
            if task := person.task(judge):
                person.submit(task, crowd.right_answer(task) if gold_of(task) else REJECTIONS[judge])
        catch_up(crowd.project)


def half_done(workflow, judge, folder):
    """With five finished images, a failure, a redraw, a flag, a task in hand, and in lvis gold."""
    thresholds = {"training": 1, "qualifying": 1, "negative_target": 1, "segment_rounds": 2}
    crowd = paid(Cast("team", 3, [ONE], workflow, **thresholds))
    # Whoever joined last answers first.
    crowd.people.reverse()
    if workflow == "lvis":
        add_gold(crowd, folder, 3)
    reject_all(crowd, judge)
    reject_all(crowd, judge)
    crowd.add_images(SCENE)
    reject_all(crowd, judge)
    crowd.add_images(ONE, ONE, {"cat": [MIDDLE]})
    crowd.work().add_images(SCENE, ONE, SCENE)
    first, second, _ = crowd.people
    while gold_of(task := first.task()):
        first.submit(task, crowd.right_answer(task))
    first.flags(task)
    second.task()
    # Marked wrong after the fact, so that nobody is paused by chance.
    first.member.answers.filter(right=True, question__stage="spot").update(right=False)
    return crowd


def audit(project, *verdicts):
    precision.begin(project)
    jobs.run_due(project)
    for mask, good in zip(precision.current(project).masks.order_by("place"), verdicts, strict=False):
        precision.judge(mask, good)


def recounted(open_page, project, *stages):
    """Returns the names of what the overview and these stages' pages show."""
    pages = [open_page(project, "project"), *(open_page(project, "stage", stage) for stage in stages)]
    check_people(open_page(project, "people").text, project)
    check_pay(open_page(project, "pay").text, project)
    return set().union(*(check_dashboard(page.text, project) for page in pages))


@pytest.mark.parametrize(
    ("workflow", "judge", "minutes"),
    [("lvis", "verify", 90), ("amodal", "review", 9), ("salient", "verify", 9)],
)
def test_every_number_on_the_pages_and_in_the_api_matches_a_recount(
    workflow, judge, minutes, open_page, tmp_path
):
    crowd = half_done(workflow, judge, tmp_path)
    project = crowd.project
    spread(project, minutes)
    audit(project, True, False, True)
    Terms.objects.update(budget=900_000_000)
    expected, board = recount(project), open_page(project, "api-dashboard").json()
    assert expected["waiting_for_lead"] >= 2 and expected[f"{judge}.rejected.2"]
    assert workflow != "lvis" or 0 < expected["gold_accuracy"] < 1

    assert recounted(open_page, project, *project.stage_names) >= {
        *("spent", "budget", "total_cost", "finish", "finish_in", "pace", "precision_range"),
        *("waiting_for_lead", f"{judge}.cost_left", f"{judge}.rejected_share.2", "Hours of work"),
        *("Seconds per answer", "Decisions, by the answers they took", "How questions ended"),
        "Answers per day" if workflow == "lvis" else "Answers per hour",
        "Reasons given for rejected masks" if judge == "verify" else "note.1.round",
    }
    for stage in board["stages"]:
        for field in ("waiting", "leased", "flagged", "settled", "answers", "rejected", "gold_right"):
            assert stage[field] == expected[f"{stage['stage']}.{field}"]
    assert judge != "review" or "&lt;b&gt;tail" in open_page(project, "stage", judge).text
    assert [each["name"] for each in board["unspotted"]] == ["puppy"] * (workflow == "lvis")
    assert open_page(project, "stage", "nothing").status_code == 404

    if workflow == "lvis":
        send_on(project, 1)
        retire(project, project.categories.filter(name="cat"))
        assert "scene.waiting" in recounted(open_page, project)
    revoke(crowd.people[1].member)
    catch_up(project)
    assert recount(project)["masks"] < expected["masks"]
    recounted(open_page, project, judge)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"masks">2<', '"masks">3<', "masks shows “3”"),
        ('"masks">2<', '"outlines">2<', "knows no figure"),
        ("<h2>Flow", "<h2>7 flows", "no recount checks"),
        ("values&quot;:[0", "values&quot;:[1", "Answers per hour"),
    ],
)
def test_the_recount_objects_to_a_wrong_number_and_to_an_unknown_one(old, new, complaint, open_page):
    project = Cast("solo", 1, [SCENE], "salient").work().project
    with pytest.raises(AssertionError, match=complaint):
        check_dashboard(open_page(project, "project").text.replace(old, new), project)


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
    assert "segment.slow.remedy" in recounted(open_page, project)
    took(project, 10, ago=timedelta(days=3))
    assert "segment.idle" in recounted(open_page, project)

    pause(other.member, "verify", "")
    page = open_page(project, "project")
    assert "“Verify masks” needs one more qualified worker" in page.text
    assert "verify.stuck.remedy" in check_dashboard(page.text, project)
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
    assert all(check_dashboard(page.text, project) for page in pages)
    assert not [
        each for each in queries if re.search("pipeline_(answer|hour)|annotation_negative", each["sql"])
    ]

    crowd.add_images(SCENE)
    progress = open_page(project, "api-progress").json()
    assert progress["counted_at"] and not progress["done"]
