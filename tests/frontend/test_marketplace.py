from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from frontend.people import accounts, privacy
from frontend.people.marketplace import return_path
from pipeline import pay, projects
from pipeline.background import jobs
from pipeline.engine.messages import Submission
from pipeline.models import Account, Answer
from pipeline.models.pay import Terms
from pipeline.models.studies import Participation, Study
from pipeline.pay.ledger import post_answers
from pipeline.pay.payouts import pay_out, payout_files
from pipeline.pay.rewards import check_rewards_if_due
from pipeline.quality.standings import pause
from pipeline.tasks import catch_up
from tests.frontend.mock_prolific import STUDY, TOKEN, WORKSPACE, key, mock_prolific  # noqa: F401
from tests.pipeline.cast import LEFT, Cast, Person

pytestmark = pytest.mark.usefixtures("mock")
ANA, BO = "1" * 24, "2" * 24
CODES = {"finished": "FIN-1", "no_work": "OUT-2", "screened_out": "SCR-3", "declined": "DEC-4"}
PROOF = {
    "prolific_lookup": {"prolific_study": STUDY, "api_token": TOKEN},
    "prolific_signed": {"prolific_workspace": WORKSPACE},
    "generic": {"id_parameter": "who"},
}


@pytest.fixture
def cast(lead):
    cast = Cast("solo", scenes=[{"dog": [LEFT]}] * 3)
    accounts.adopt(cast.project)
    return cast


def patch(api, cast, study, **changes):
    return api.patch(f"/api/projects/{cast.project.pk}/studies/{study['id']}/", changes)


@pytest.fixture
def post_study(api, cast):
    def post(kind="generic", **changes):
        body = {"name": "Pilot", "kind": kind, "consent": "<b>Read</b> this", "codes": CODES, **PROOF[kind]}
        body |= {"amount": 2, "unit": "answers", "base_reward": 1.1} | changes
        return api.post(f"/api/projects/{cast.project.pk}/studies/", body)

    return post


class Visitor(Person):
    def __init__(self, study, query, client=None):
        self.client = client or Client()
        self.page = self.client.get(study["url"].split("?")[0], query, follow=True)

    def chooses(self, choice="agree"):
        body = {"choice": choice, "terms": self.page.context["terms"]}
        self.page = self.client.post(self.page.request["PATH_INFO"], body, follow=True)
        if choice == "agree" and self.user_id:
            self.member = Participation.objects.filter(member__user=self.user_id).last().member
            self.user, self.project = self.member.user, self.member.project
        return self

    @property
    def user_id(self):
        return self.client.session.get("_auth_user_id")

    def codes(self):
        page = self.client.get(f"/projects/{self.project.pk}/finish/", follow=True)
        return [ending for ending, code in CODES.items() if code in page.text]

    def works(self, cast):
        while task := self.task():
            self.submit(task, cast.right_answer(task))


def test_the_code_comes_after_the_set_work_and_a_task_in_hand_is_still_saved(cast, post_study):
    ana = Visitor(post_study(amount=1).json(), {"who": "ana"})
    assert "&lt;b&gt;Read" in ana.page.text
    assert not any(code in ana.page.text for code in CODES.values())
    first, second = ana.chooses().send(want=2).tasks
    assert ana.codes() == []
    ana.submit(first, cast.right_answer(first))
    assert ana.idle() == "ended"
    assert ana.submit(second, cast.right_answer(second)).saved == [second.assignment]
    assert ana.codes() == ["finished"]
    assert (ana.task(), Answer.objects.filter(member=ana.member).count()) == (None, 2)
    assert Participation.objects.get().consent == "<b>Read</b> this"


def test_active_minutes_are_bounded_by_the_clock(cast, post_study):
    ana = Visitor(post_study(amount=1, unit="minutes").json(), {"who": "ana"}).chooses()
    for minutes_held, codes in [(0, []), (2, ["finished"])]:
        task = ana.task()
        ana.member.assignments.update(leased_at=timezone.now() - timedelta(minutes=minutes_held))
        ana.send(answers=[Submission(task.assignment, cast.right_answer(task), 90)], want=0)
        Account.objects.update(busy_until=None)
        assert ana.codes() == codes


def test_running_out_waiting_and_screening_have_their_codes(cast, post_study):
    study = post_study(amount=1000).json()
    ana, bo, cy, di = (Visitor(study, {"who": name}).chooses() for name in ("ana", "bo", "cy", "di"))
    projects.configure(cast.project, paused=True)
    assert (ana.idle(), ana.codes()) == ("paused", [])
    Participation.objects.update(waiting_since=timezone.now() - timedelta(minutes=3))
    assert (ana.idle(), ana.codes()) == ("ended", ["no_work"])
    projects.configure(cast.project, paused=False)
    assert ana.task() is None

    for stage in cast.project.stage_names:
        pause(bo.member, stage, "Too many slips.")
    assert (bo.idle(), bo.codes()) == ("ended", ["screened_out"])
    projects.remove(di.member)
    assert di.codes() == ["screened_out"]

    for _ in range(5):
        cy.works(cast)
        catch_up(cast.project)
    assert cy.codes() == ["no_work"]
    assert not cast.project.waiting_sheets.exists()


def test_declining_makes_no_account_and_changed_terms_are_shown_again(api, cast, post_study):
    study = post_study(return_url="http://localhost/done?c={code}&p={id}").json()
    ana, bo = Visitor(study, {"who": "a@b"}), Visitor(study, {"who": "bo"})
    assert ana.chooses("decline").page["Refresh"] == "5; url=http://localhost/done?c=DEC-4&p=a%40b"
    patch(api, cast, study, consent="Other words")
    assert "just changed" in bo.chooses().page.text
    assert not Participation.objects.exists()


def test_an_unproven_id_returns_only_by_its_session_or_private_link(cast, post_study, mock):
    study = post_study().json()
    ana = Visitor(study, {"who": ANA}).chooses()
    assert Visitor(study, {"who": ANA}, ana.client).page.status_code == 200
    for each in (study, post_study().json()):
        other = Visitor(each, {"who": ANA})
        assert (other.page.status_code, other.user_id) == (403, None)
    link, elsewhere = return_path(ana.user), Client()
    assert elsewhere.get(link[:-2] + "/").status_code == 403
    assert elsewhere.get(link, follow=True).context["user"] == ana.user
    assert Visitor(post_study("prolific_lookup").json(), mock.send(ANA)).chooses().user != ana.user
    for query in ({}, {"who": "=1+1"}, {"who": "x" * 101}):
        assert "participant id" in Visitor(study, query).page.text


def test_look_up_admits_only_the_owner_of_a_submission_to_this_study(api, cast, post_study, mock):
    study, query = post_study("prolific_lookup").json(), mock.send(ANA)
    ana = Visitor(study, query).chooses()
    assert Visitor(study, query).user_id == ana.user_id
    for wrong in [
        {"PROLIFIC_PID": ANA},
        query | {"SESSION_ID": "f" * 24},
        mock.send(BO) | {"PROLIFIC_PID": ANA},
        mock.send(ANA, study="6" * 24),
        mock.send(BO, status="RETURNED"),
    ]:
        visitor = Visitor(study, wrong)
        assert (visitor.page.status_code, visitor.user_id) == (403, None)
    assert TOKEN not in patch(api, cast, study, api_token="", open=False).text + str(study)
    assert "no more participants" in Visitor(study, mock.send(BO)).page.text
    assert Visitor(study, query).user_id == ana.user_id
    mock.down = True
    assert "not answering" in Visitor(study, query).page.text


def test_a_signed_link_must_be_fresh_and_for_this_server_workspace_and_person(post_study, mock):
    study, query = post_study("prolific_signed").json(), mock.send(ANA)
    ana = Visitor(study, mock.sign(query)).chooses()
    assert Visitor(study, mock.sign(query)).user_id == ana.user_id
    for wrong in [
        query,
        mock.sign(query, exp=1),
        mock.sign(query, aud="https://testserver.example/"),
        mock.sign(query, workspace="b" * 24),
        mock.sign(query, signer=key("another")),
        mock.sign(mock.send(BO)) | {"PROLIFIC_PID": ANA},
    ]:
        visitor = Visitor(study, wrong)
        assert (visitor.page.status_code, visitor.user_id) == (403, None)


def test_a_later_study_keeps_the_account_counts_afresh_and_has_its_own_bonus(cast, post_study, mock):
    cast.project.rates.create(per_answer=dict.fromkeys(cast.project.stage_names, 10**6))
    for name in ("First", "Second"):
        ana = Visitor(post_study("prolific_lookup", name=name).json(), mock.send(ANA)).chooses()
        assert ana.codes() == []
        ana.works(cast)
    assert cast.project.members.filter(in_study=True).count() == 1
    assert list(payout_files(pay_out(cast.project)).values()) == [f"{ANA},0.90\n"] * 2


def earns_one(cast, study, query):
    """Which is less than the base reward."""
    cast.project.rates.create(per_answer=dict.fromkeys(cast.project.stage_names, 10**6))
    visitor = Visitor(study, query).chooses()
    task = visitor.task()
    visitor.submit(task, cast.right_answer(task))
    post_answers(cast.project)
    return visitor


def bonuses(cast):
    return "".join(payout_files(pay_out(cast.project)).values())


def test_a_submission_that_prolific_does_not_pay_is_owed_all_that_it_earned(cast, post_study, mock):
    study, ids = post_study("prolific_lookup").json(), [digit * 24 for digit in "1234"]
    for id in ids:
        earns_one(cast, study, mock.send(id))
    returned, approved, timed_out, rejected = mock.submissions.values()
    assert pay.spent(cast.project) == 4_400_000

    returned["status"], approved["status"], timed_out["status"] = "RETURNED", "APPROVED", "TIMED-OUT"
    check_rewards_if_due(cast.project)
    jobs.run_due()
    assert pay.spent(cast.project) == 4_200_000
    check_rewards_if_due(cast.project)
    assert not jobs.due().exists()

    # A payout asks afresh.
    timed_out["status"], rejected["status"] = "APPROVED", "REJECTED"
    assert bonuses(cast) == f"{ids[0]},1.00\n{ids[3]},1.00\n"
    assert not pay.problems(cast.project)


def test_without_word_from_prolific_a_day_or_the_lead_decides(api, cast, post_study, mock):
    study = post_study("prolific_lookup").json()
    ana, bo = (earns_one(cast, study, mock.send(id)).member for id in (ANA, BO))
    mock.down = True
    ana.participations.update(consented_at=F("consented_at") - timedelta(days=1))
    assert bonuses(cast) == f"{ANA},1.00\n"
    assert "not answering" in patch(api, cast, study).json()["check_problem"]
    assert patch(api, cast, study, gets_reward={bo.pk: False, "x": True}).status_code == 400
    assert pay.spent(cast.project) == 2_100_000
    patch(api, cast, study, gets_reward={bo.pk: False})
    assert bonuses(cast) == f"{BO},1.00\n"


def test_an_anonymised_participant_is_kept_out_of_the_bonus_list(cast, post_study, mock):
    study = post_study("prolific_lookup", base_reward=0).json()
    ana, _ = (earns_one(cast, study, mock.send(id)).member for id in (ANA, BO))
    privacy.anonymise(ana, even_if_owed=True)
    direct, listed = payout_files(pay_out(cast.project)).values()
    assert (f"anonymous:{ana.pk},1.00" in direct, listed) == (True, f"{BO},1.00\n")


def test_the_token_is_of_no_use_without_the_secret_key(cast, post_study, mock, settings):
    study = post_study("prolific_lookup").json()
    assert TOKEN not in str(Study.objects.values().get())
    assert Study.objects.get().sealed_token not in str(study)
    settings.SECRET_KEY = "another server's"
    assert "entered again" in Visitor(study, mock.send(ANA)).page.text
    Study.objects.update(sealed_token=Study(api_token=TOKEN).sealed_token)
    assert Visitor(study, mock.send(ANA)).chooses().user_id


def test_a_spent_budget_admits_nobody_and_ends_the_study(cast, post_study):
    Terms.objects.create(project=cast.project, budget=2 * 10**6)
    study = post_study().json()
    ana = Visitor(study, {"who": "ana"}).chooses()
    assert "no more participants" in Visitor(study, {"who": "bo"}).page.text
    cast.project.rates.create(per_answer=dict.fromkeys(cast.project.stage_names, 10**6))
    assert (ana.idle(), ana.codes()) == ("ended", ["no_work"])


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "prolific_lookup", "api_token": ""},
        {"codes": CODES | {"declined": "FIN-1"}},
        {"codes": {"other": "X"}},
        {"return_url": "javascript:alert(1)"},
        {"base_reward": -1},
        {"amount": 0},
    ],
)
def test_a_faulty_study_is_refused(cast, post_study, wrong):
    assert post_study(**wrong).status_code == 400
    assert not cast.project.studies.exists()
