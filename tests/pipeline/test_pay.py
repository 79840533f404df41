import contextlib
import threading
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import F

from annotation.errors import InputError
from annotation.models import Sheet
from pipeline import pay, projects
from pipeline.engine.idle import offers
from pipeline.engine.messages import Submission
from pipeline.marketplaces import studies
from pipeline.models import Account, Answer, Member, Project
from pipeline.models.pay import Payment
from pipeline.pay import payouts
from pipeline.pay.changes import change_terms, set_rate
from pipeline.pay.earnings import Tally, tally_of
from pipeline.pay.ledger import post_answers
from pipeline.pay.payouts import pay_out, payout_files
from pipeline.pay.summary import summary
from pipeline.vocabulary import survey
from pipeline.vocabulary.costs import spotting_cost
from tests.pipeline.cast import LEFT, RIGHT, Cast
from tests.pipeline.test_races import together

DOG = {"dog": [LEFT]}


def flat_rate(project, price):
    set_rate(project, per_answer=dict.fromkeys(project.stage_names, price))


def spot(crowd, person, seconds=0):
    task = person.task("spot")
    person.send(answers=[Submission(task.assignment, crowd.right_answer(task), seconds)], want=0)


def test_payouts_are_in_whole_cents_and_carry_the_rest_even_for_a_removed_worker(cast):
    crowd = cast("solo", scenes=[DOG] * 2)
    project, (person,) = crowd.project, crowd.people
    person.user.username = "=1+1"
    person.user.save()
    flat_rate(project, "0.016")
    spot(crowd, person)
    first = pay_out(project, key="a")
    files = {"payout-1.csv": f"member,name,amount,currency\n{person.member.pk},'=1+1,0.01,USD\n"}
    assert payout_files(first) == files
    with pytest.raises(InputError, match="Nothing is owed"):
        pay_out(project)

    flat_rate(project, "0.014")
    spot(crowd, person)
    Member.objects.update(active=False)
    person.user.username = "renamed"
    person.user.save()
    assert pay_out(project, key="a") == first
    assert pay_out(project).total == 20_000
    assert payout_files(first) == files
    with pytest.raises(InputError, match="cannot change"):
        change_terms(project, currency="eur")

    assert pay.problems(project) == []
    Account.objects.update(earned=F("earned") + 1)
    assert "earned is 30001 in the account, but 30000" in pay.problems(project)[0]
    Account.objects.update(earned=F("earned") - 1)


def test_a_new_fee_leaves_past_pay_alone(cast):
    crowd = cast("solo", scenes=[DOG] * 3)
    flat_rate(crowd.project, "1")
    for fee in ("10", "50", "0"):
        change_terms(crowd.project, fee_percent=fee)
        spot(crowd, crowd.people[0])
    assert summary(crowd.project).spent == 1_100_000 + 1_500_000 + 1_000_000


def test_only_what_is_answered_as_a_worker_earns(cast):
    crowd = cast("solo", people=2, scenes=[DOG] * 4)
    project, (person, other) = crowd.project, crowd.people
    flat_rate(project, "1")
    projects.promote(other.member)
    spot(crowd, other)
    for change in (projects.promote, projects.step_down, projects.promote):
        spot(crowd, person)
        change(person.member)
    assert pay_out(project).total == pay.spent(project) == 2_000_000
    assert pay.problems(project) == []
    assert tally_of(other.member) == Tally("", "")


def test_base_rewards_leave_the_reserve_for_begun_images_alone(cast):
    crowd = cast("solo")
    project, (person,) = crowd.project, crowd.people
    flat_rate(project, "1")
    reward = 2 * summary(project).per_image
    change_terms(project, budget=3 * reward // 10**6)
    # No image can start, so a newcomer would be paid for nothing.
    assert not pay.affords_participant(project, reward)

    change_terms(project, budget=None)
    person.task("spot")
    change_terms(project, budget=3 * reward // 10**6)
    assert pay.affords_participant(project, reward)
    study = project.studies.create(name="a", kind="generic")
    part = person.member.participations.create(study=study, amount=1, unit="answers", base_reward=reward)
    assert not pay.affords_participant(project, reward)
    studies.end(part, "screened_out")
    assert pay.affords_participant(project, reward)


def test_yen_have_no_cents(cast):
    crowd = cast("solo")
    change_terms(crowd.project, currency="jpy")
    flat_rate(crowd.project, "2.5")
    spot(crowd, crowd.people[0])
    assert payout_files(pay_out(crowd.project))["payout-1.csv"].endswith(",2,JPY\n")


@pytest.mark.parametrize("bad", ["-1", "NaN", "Infinity", "1,50", "1e30", "0.0000001", "ten"])
def test_a_bad_amount_is_refused(cast, bad):
    project = cast("solo").project
    with pytest.raises(InputError, match="rate per hour"):
        set_rate(project, per_hour=bad)
    with pytest.raises(InputError, match="budget"):
        change_terms(project, budget=bad)


def test_a_base_reward_comes_off_once_per_submission_and_counts_against_the_budget(cast):
    crowd = cast("solo", people=2, scenes=[DOG] * 6)
    project, (keen, slow) = crowd.project, crowd.people
    flat_rate(project, "1")
    change_terms(project, fee_percent="33.33")

    def enrol(person, study, id):
        terms = {"amount": 1, "unit": "answers", "base_reward": 1_500_000}
        return person.member.participations.create(study=study, participant_id=id, **terms)

    first, second = (project.studies.create(name=name, kind="prolific_lookup") for name in "ab")
    enrol(keen, first, "a1")
    enrol(slow, first, "b2")
    assert pay.spent(project) == 3_000_000 * Decimal("1.3333")
    for person in (keen, keen, slow):
        spot(crowd, person)
    assert list(payout_files(pay_out(project)).values()) == ["a1,0.50\n"]
    assert pay.spent(project) == 3_500_000 * Decimal("1.3333")

    spot(crowd, keen)
    part = enrol(slow, second, "b2")
    spot(crowd, slow)
    spot(crowd, slow)
    assert list(payout_files(pay_out(project)).values()) == ["a1,1.00\n", "b2,0.50\n"]
    part.ending = "screened_out"
    part.save()
    assert list(payout_files(pay_out(project)).values()) == ["b2,1.50\n"]


def test_a_wage_under_the_floor_is_pointed_out(cast):
    crowd = cast("solo")
    Project.objects.update(simulated=True)
    crowd.project.refresh_from_db()
    set_rate(crowd.project, per_answer={"spot": "0.10"})
    spot(crowd, crowd.people[0], seconds=120)
    before = summary(crowd.project)
    assert (before.stages[0].so_far, before.stages[0].under_floor) == (3_000_000, True)
    assert before.workers_under_floor == 1
    set_rate(crowd.project, per_hour="9")
    after = summary(crowd.project).stages[0]
    assert (after.so_far, after.now, after.under_floor) == (3_000_000, 9_000_000, False)
    assert spotting_cost(crowd.project, 72).money == 9_000_000


def test_a_budget_stops_new_work_finishes_the_rest_and_can_be_raised(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [LEFT]}] * 4)
    project, person = crowd.project, crowd.people[0]
    flat_rate(project, "0.10")
    change_terms(project, budget="1", fee_percent="25")
    assert "reached its budget" in person.send().idle.message
    assert not any(offer.waiting for offer in offers(person.member))
    assert "holding images back" in pay.budget_note(project)

    change_terms(project, budget="0")
    with pytest.raises(InputError, match="short of"):
        survey.begin(Project.objects.get(), 8)

    needed = summary(project).per_image * 6 / 1e6
    change_terms(project, budget=f"{needed + 0.01:.2f}")
    assert pay.budget_note(project) is None
    crowd.work()
    post_answers(project)
    assert set(project.sheets.values_list("status", flat=True)) <= {
        Sheet.Status.WAITING,
        Sheet.Status.FINISHED,
    }
    assert 0 < pay.spent(project) == Answer.objects.count() * 125_000 <= needed * 1e6

    change_terms(project, budget=None)
    assert crowd.work().people[0].idle() == "done"


@pytest.mark.parametrize(("workflow", "completes"), [("lvis", True), ("amodal", False), ("salient", False)])
def test_every_workflow_is_priced_and_held_to_its_budget(cast, workflow, completes):
    project = cast(workflow=workflow).project
    project.completes_masks = completes
    set_rate(project, per_hour="9")
    change_terms(project, budget="0")
    now = summary(project)
    assert now.per_image > 0 and "holding images back" in now.budget_note
    assert {stage.now for stage in now.stages} == {9_000_000}


def test_negatives_wait_for_money(cast):
    crowd = cast("solo", scenes=[DOG, {}, {}])
    project = crowd.project
    flat_rate(project, "1")
    for _ in range(3):
        spot(crowd, crowd.people[0])
    change_terms(project, budget="0")
    crowd.work()
    assert not project.questions.filter(stage="negative").exists()
    assert "negative" in pay.budget_note(project)
    assert crowd.people[0].idle() == "paused"
    change_terms(project, budget="1000")
    assert len(crowd.work().negatives()) == 2


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("guarded", [True, False] if connection.vendor == "postgresql" else [True])
def test_two_leads_at_once_pay_once(guarded, monkeypatch):
    """SQLite runs one writing transaction at a time, so only on PostgreSQL can the race be lost."""
    crowd = Cast("solo")
    flat_rate(crowd.project, "1")
    change_terms(crowd.project)
    spot(crowd, crowd.people[0])
    both_read, first_done, dues = threading.Barrier(2), threading.Event(), payouts.dues

    def slow_dues(project):
        lines = dues(project)
        with contextlib.suppress(threading.BrokenBarrierError):
            if both_read.wait(0.5 if guarded else 20):
                first_done.wait(20)
        return lines

    def lead():
        with contextlib.suppress(InputError):
            pay_out(crowd.project)
        first_done.set()

    monkeypatch.setattr(payouts, "dues", slow_dues)
    if not guarded:
        monkeypatch.setattr(payouts, "lock_terms", lambda project: None)
    together(lead, lead)
    assert Payment.objects.count() == (1 if guarded else 2)
    assert bool(pay.problems(crowd.project)) != guarded
