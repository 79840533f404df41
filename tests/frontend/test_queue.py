"""The lead's queue, workers' contests, the audit sample and a worker's record."""

import uuid
from collections import Counter

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse
from scipy.stats import binomtest

from pipeline.models import Member
from pipeline.oversight import acts, appeals, history, precision, queue, revoking
from pipeline.quality import standings
from pipeline.stages.drawn import Note, SceneAnswer
from pipeline.stages.review import ReviewAnswer
from pipeline.tasks import catch_up
from tests.frontend.samples import script_of
from tests.pipeline.cast import LEFT, MIDDLE, REJECT, RIGHT, Cast, Person, region
from tests.pipeline.test_amodal import STACK, A, B, names

pytestmark = pytest.mark.django_db


class Visitor:
    def __init__(self, person):
        self.project, self.user, self.api, self.browser = (
            person.project,
            person.user,
            script_of(person.user),
            Client(),
        )
        self.browser.force_login(person.user)

    def url(self, name, *ids):
        return reverse(name, args=[self.project.pk, *ids])

    def page(self, name, *ids):
        response = self.browser.get(self.url(name, *ids))
        assert response.status_code == 200
        return response.text

    def post(self, name, *ids, **body):
        return self.api.post(self.url(name, *ids), body)


def lead_of(cast):
    person = Person(cast.project)
    Member.objects.filter(pk=person.member.pk).update(role="lead", works=False)
    return Visitor(person)


def sent_back(cast, draw="segment", check="verify", verdict=REJECT):
    """Somebody draws and the others reject it. Return the drawer and their assignment."""
    drawer, task = next((person, task) for person in cast.people if (task := person.task(draw)))
    drawer.submit(task, cast.right_answer(task))
    for person in cast.others(drawer):
        if judging := person.task(check):
            person.submit(judging, verdict)
    return drawer, task.assignment


def failed_object():
    cast = Cast(segment_rounds=1).work("spot", "mark")
    sent_back(cast)
    return cast


def standing_of(person, stage):
    return next(
        each
        for each in standings.standings_of(Member.objects.get(pk=person.member.pk))
        if each.stage == stage
    )


@pytest.mark.parametrize(
    ("decision", "status"), [("accept", "outlined"), ("requeue", "pending"), ("dismiss", "failed")]
)
def test_a_failed_object_leaves_the_queue_by_a_logged_decision(decision, status):
    cast = failed_object()
    lead, instance = lead_of(cast), cast.instances().get()
    assert queue.size(cast.project) == 1
    assert "spills over" in lead.page("queue")
    assert lead_of(Cast()).post("api-failed-object", instance.pk, decision=decision).status_code == 404
    assert lead.post("api-failed-object", instance.pk, decision=decision).status_code == 204
    assert (cast.instances().get().status, queue.size(cast.project)) == (status, 0)
    assert cast.project.acts.get().lead == lead.user
    cast.check()


def test_a_dismissed_object_returns_if_it_fails_again():
    cast = failed_object()
    lead, instance = lead_of(cast), cast.instances().get()
    lead.post("api-failed-object", instance.pk, decision="dismiss")
    acts.requeue(cast.project, lead.user, [instance.pk])
    sent_back(cast)
    assert queue.sizes(cast.project)["failed"] == 1


@pytest.mark.parametrize("tallied", [True, False])
def test_an_upheld_mask_is_accepted_and_mends_the_standing(tallied):
    cast = Cast().work("spot", "mark")
    drawer, assignment = sent_back(cast)
    if tallied:
        catch_up(cast.project)
    worker, lead, mask = Visitor(drawer), lead_of(cast), cast.masks("rejected").get()
    assert "Contest this rejection" in worker.page("project")
    assert worker.post("api-contests", assignment=assignment, words="<b>Tight</b>").status_code == 204
    assert "already contested" in worker.post("api-contests", assignment=assignment, words="Again").text
    assert "&lt;b&gt;Tight" in lead.page("queue")
    contest = cast.project.contests.get()
    assert worker.post("api-uphold", contest.pk).status_code == 403
    assert lead.post("api-uphold", contest.pk).status_code == 204
    assert "already decided" in lead.post("api-uphold", contest.pk).text
    catch_up(cast.project)
    standing = standing_of(drawer, "segment")
    assert (standing.reviews, standing.rejections) == (1, 0)
    assert cast.masks().get() == mask
    assert "Upheld" in worker.page("project")
    cast.work().check()


@pytest.mark.parametrize("redrawn", [False, True])
def test_an_upheld_scene_is_stored_unless_it_was_redrawn(redrawn):
    cast = Cast(workflow="amodal")
    drawer, assignment = sent_back(cast, "scene", "review", ReviewAnswer(False, [Note("Too loose")]))
    worker, lead = Visitor(drawer), lead_of(cast)
    assert "Too loose" in worker.page("project")
    worker.post("api-contests", assignment=assignment, words="It is tight")
    if redrawn:
        cast.work("scene")
    assert "Too loose" in lead.page("queue")
    assert lead.post("api-uphold", cast.project.contests.get().pk).status_code == 204
    assert cast.project.sheets.get().layered != redrawn
    cast.work().check()
    assert standing_of(drawer, "scene").rejections == 0
    assert cast.project.sheets.get().layered


def test_each_pause_is_contested_once_and_the_worker_sees_the_reply():
    cast = Cast()
    person, lead = cast.people[0], lead_of(cast)
    worker = Visitor(person)
    assert "not paused" in worker.post("api-contests", stage="spot", words="Why?").text
    standings.pause(person.member, "spot", "Too hasty.")
    assert "Contest this pause" in worker.page("project")
    worker.post("api-contests", stage="spot", words="I am just quick")
    assert "Too hasty" in lead.page("queue")
    lead.post("api-decline", cast.project.contests.get().pk, reply="You missed every dog")
    assert "You missed every dog" in worker.page("project")
    assert worker.post("api-contests", stage="spot", words="Please").status_code == 400
    standings.lift(person.member, "spot")
    standings.pause(person.member, "spot", "Again.")
    assert worker.post("api-contests", stage="spot", words="Please").status_code == 204
    lead.post("api-uphold", cast.project.contests.latest("id").pk)
    assert person.task("spot")
    assert [act.act for act in cast.project.acts.order_by("id")] == ["declined_contest", "upheld_contest"]


def test_contests_are_bounded_and_their_refusals_tell_nothing(monkeypatch):
    cast = Cast(scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    drawer, rejected = sent_back(cast)
    task = drawer.task("segment")
    drawer.submit(task, cast.right_answer(task))
    worker, other = Visitor(drawer), Visitor(cast.others(drawer)[0])

    def refusal(who, assignment):
        return who.post("api-contests", assignment=assignment, words="No").text

    waiting = refusal(worker, task.assignment)
    assert "not among your rejected" in waiting
    assert waiting == refusal(worker, uuid.uuid4()) == refusal(other, rejected)
    # As an answer to gold is stored.
    drawer.member.answers.filter(assignment=rejected).update(counted=False, right=False)
    assert waiting == refusal(worker, rejected)
    drawer.member.answers.filter(assignment=rejected).update(counted=True, right=None)
    for body in (
        {"words": "No"},
        {"assignment": rejected, "words": " "},
        {"assignment": rejected, "words": "x" * 501},
    ):
        assert worker.post("api-contests", **body).status_code == 400
    monkeypatch.setattr(appeals, "MOST_OPEN", 0)
    assert "already wait" in refusal(worker, rejected)


def test_a_rejection_stays_on_the_home_page_after_much_other_work(monkeypatch):
    cast = Cast().work("spot", "mark")
    drawer, _ = sent_back(cast)
    catch_up(cast.project)
    monkeypatch.setattr(history, "SEARCHED", 0)
    assert "Spills over" in Visitor(drawer).page("project")


def drawn_sample(cast, size):
    precision.draw(precision.begin(cast.project, size))
    return list(precision.current(cast.project).masks.order_by("place"))


def test_precision_has_a_wilson_interval_and_fixes_do_not_move_it():
    cast = Cast(rules="solo", scenes=[{"dog": [LEFT, MIDDLE, RIGHT]}] * 2).work()
    lead, sample = lead_of(cast), drawn_sample(cast, 5)
    assert precision.latest(cast.project) is None

    def judge(audited, good):
        return lead.api.put(lead.url("api-audit-verdict", audited.pk), {"good": good})

    assert "earlier masks first" in judge(sample[1], True).text
    for audited in sample:
        judge(audited, audited.place != 2)
    result = precision.latest(cast.project)
    assert (result.precision, result.judged, result.population) == (0.8, 5, 6)
    assert (result.low, result.high) == pytest.approx(binomtest(4, 5).proportion_ci(method="wilson"))
    acts.reject(cast.project, lead.user, [sample[1].mask.instance_id])
    assert "No longer in the dataset" in lead.page("audit-sample")
    second = drawn_sample(cast, 200)
    assert {each.mask for each in second} == set(cast.masks())
    judge(second[0], True)
    assert precision.latest(cast.project) == result


def test_every_mask_is_as_likely_to_be_drawn_however_crowded_its_image(monkeypatch):
    cast = Cast(rules="solo", scenes=[{"dog": [LEFT, MIDDLE, RIGHT]}, {"dog": [LEFT]}]).work()
    seeded = precision.Random(1)
    monkeypatch.setattr(precision, "Random", lambda: seeded)
    drawn = Counter(drawn_sample(cast, 1)[0].mask_id for _ in range(100))
    assert len(drawn) == 4
    assert max(drawn.values()) < 37


def test_a_workers_record_and_a_large_revocation_preview(monkeypatch):
    cast = Cast().work("spot", "mark")
    drawer, _ = sent_back(cast)
    catch_up(cast.project)
    lead, member = lead_of(cast), drawer.member
    context = lead.browser.get(lead.url("worker", member.pk)).context
    assert (context["answers"], context["acceptance"]) == (member.answers.count(), 0)
    assert context["charts"][0].series[-1].values[-1] == standing_of(drawer, "segment").accuracy
    assert f'<td class="number">{member.answers.count()}</td>' in lead.page("people")
    at_once = revoking.effect_of(member)
    monkeypatch.setattr(revoking, "FEW_ANSWERS", 0)
    assert "Working out" in lead.page("revoke", member.pk)
    catch_up(cast.project)
    assert revoking.effect_of(member) == at_once


@pytest.mark.parametrize("sent_back_by", ["review", "order"])
def test_a_scene_that_fails_every_round_waits_for_the_lead(sent_back_by):
    cast = Cast("team", scenes=[STACK], workflow="amodal", segment_rounds=1)
    (drawer, reviewer), lead = cast.people, lead_of(cast)

    def fail():
        drawer.answers("scene", SceneAnswer([region("plate", B), region("cup", A)]))
        if sent_back_by == "review":
            reviewer.answers("review", ReviewAnswer(False, [Note("The cup is in front")]))
        cast.work()
        assert "in front" in lead.page("queue")
        [failed] = lead.api.get(lead.url("api-failed-scenes")).json()["results"]
        return failed["id"]

    assert lead.post("api-failed-scene", fail(), decision="requeue").status_code == 204
    assert queue.size(cast.project) == 0
    second = fail()
    with transaction.atomic():
        lead.post("api-failed-scene", second, decision="dismiss")
        assert (queue.size(cast.project), names(cast)) == (0, None)
        transaction.set_rollback(True)

    # Once its review is overruled, the crowd may still dispute its order.
    for _ in range(2 if sent_back_by == "review" else 1):
        assert lead.post("api-failed-scene", second, decision="accept").status_code == 204
        cast.work()
    assert (queue.size(cast.project), names(cast)) == (0, ["plate", "cup"])
