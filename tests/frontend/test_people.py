from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from frontend.models import Invitation, Reset
from frontend.people import accounts, invitations
from pipeline.projects import create_project, join
from tests.frontend.samples import PASSWORD, script_of
from tests.frontend.test_accounts import submit

NEW = "pear-heron-77"


@pytest.fixture
def post(api, project):
    return lambda route, by=api, **body: by.post(f"/api/projects/{project.pk}/{route}/", body)


@pytest.fixture
def bo(project):
    return join(project, User.objects.create_user("Bo", password=PASSWORD), "worker")


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def test_links_run_out_and_expire_and_a_member_spends_no_use(post, project, bo):
    url = post("invitations", most_uses=1, days=1).json()["url"]
    assert browser_of(bo.user).post(url).status_code == 302
    assert "is taken" in submit(url, "Bo").text
    assert [submit(url, name).status_code for name in ("Cy", "Di")] == [302, 404]
    project.invitations.update(most_uses=None, expires_at=timezone.now())
    assert submit(url, "Di").status_code == 404
    assert post("invitations", most_uses=0).status_code == 400


@pytest.mark.parametrize(("guarded", "joined"), [(True, 2), (False, 4)])
def test_a_raced_link_keeps_its_limit(transactional_db, monkeypatch, post, project, guarded, joined):
    url, all_past_the_check = post("invitations", most_uses=2).json()["url"], Barrier(4)
    if not guarded:
        monkeypatch.setattr(invitations, "usable", Invitation.objects.all)
    monkeypatch.setattr(invitations, "make_password", lambda _: f"!{all_past_the_check.wait(20)}")

    def race(name):
        try:
            submit(url, name)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, "abcd"))
    assert project.members.filter(role="worker").count() == User.objects.count() - 1 == joined


def test_joining_is_throttled_by_address(post, monkeypatch):
    monkeypatch.setattr(accounts, "JOINS_PER_ADDRESS", 1)
    url = post("invitations").json()["url"]
    assert [submit(url, name).status_code for name in ("Cy", "Di")] == [302, 429]
    assert submit(url, "Di", REMOTE_ADDR="127.0.0.2").status_code == 302


def test_leads_come_and_go_and_one_always_stays(api, post, project, bo):
    assert post("step-down").status_code == 400
    url = post("invitations", role="lead").json()["url"]
    assert [submit(url, name).status_code for name in ("Cy", "Di")] == [302, 404]
    cy, spare = project.members.get(user__username="Cy", role="lead"), post("invitations", role="lead").json()
    api.delete(f"/api/projects/{project.pk}/members/{cy.pk}/")
    assert submit(spare["url"], "Cy again").status_code == 404
    assert browser_of(cy.user).post(post("invitations", role="lead").json()["url"]).status_code == 404
    assert post(f"members/{cy.pk}/restore").status_code == 400
    assert post(f"members/{bo.pk}/promote").json()["role"] == "lead"
    assert post("step-down").json()["role"] == "worker"
    assert post("invitations").status_code == 403


def test_a_removed_worker_is_restored_unless_revoked(post, project, bo):
    project.members.filter(pk=bo.pk).update(active=False)
    assert post(f"members/{bo.pk}/restore").json()["active"]
    project.members.filter(pk=bo.pk).update(active=False, revoked=True)
    assert [post(f"members/{bo.pk}/{act}").status_code for act in ("restore", "promote")] == [400, 400]


def test_a_participant_stays_out_of_other_projects_and_roles(post, project, bo):
    project.members.filter(pk=bo.pk).update(in_study=True)
    assert post(f"members/{bo.pk}/promote").status_code == 400
    code = create_project("other").invitations.create().code
    assert "marketplace study" in browser_of(bo.user).post(f"/join/{code}/").text


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(post, project, bo):
    session, script = browser_of(bo.user), script_of(bo.user)
    replaced, url = (post(f"members/{bo.pk}/reset-link").json()["reset_url"] for _ in range(2))
    assert Reset.objects.get().digest not in url
    assert Client().get(replaced).status_code == 404
    assert "too short" in submit(url, "", "x").text
    assert [submit(url, "", NEW).status_code for _ in range(2)] == [302, 404]
    assert session.get("/").url.startswith("/login/")
    assert script.get(f"/api/projects/{project.pk}/work/").status_code == 401
    assert submit("/login/", "Bo", NEW).status_code == 302


@pytest.mark.parametrize(
    "change", ["joins another project", "becomes a lead", "maker leaves", "a day passes"]
)
def test_a_reset_link_opens_nothing_that_its_maker_lacks(post, project, lead, bo, change):
    url = post(f"members/{bo.pk}/reset-link").json()["reset_url"]
    {
        "joins another project": lambda: join(create_project("other"), bo.user, "worker"),
        "becomes a lead": lambda: post(f"members/{bo.pk}/promote"),
        "maker leaves": lambda: lead.memberships.update(active=False),
        "a day passes": lambda: Reset.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
    }[change]()
    assert submit(url, "", NEW).status_code == 404
    assert (post(f"members/{bo.pk}/reset-link").status_code == 201) == (change == "a day passes")


def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(bo):
    here, there = browser_of(bo.user), browser_of(bo.user)
    assert "not your current" in here.post("/password/", {"current": "wrong", "password": NEW}).text
    assert "is changed" in here.post("/password/", {"current": PASSWORD, "password": NEW}).text
    assert [each.get("/password/").status_code for each in (here, there)] == [200, 302]
    assert submit("/login/", "Bo", NEW).status_code == 302
