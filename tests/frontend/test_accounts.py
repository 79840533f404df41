from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from frontend.models import Attempt, FirstLead, Link, Token
from frontend.people import accounts
from pipeline.projects import create_project, remove
from tests.frontend.samples import PASSWORD


def submit(url, name, password=PASSWORD, client=None, **extra):
    return (client or Client()).post(url, {"name": name, "password": password}, **extra)


def invite(api, project):
    return api.post(f"/api/projects/{project.pk}/invitations/").json()


def test_the_first_lead_gets_the_projects_made_before_them_and_spends_every_link(db):
    project = create_project("early")
    accounts.adopt(project)
    link, spare = accounts.setup_link(), accounts.setup_link()

    assert submit(link, "Ana").status_code == 302

    assert project.members.get(role="lead").user.username == "Ana"
    assert [submit(each, "Eve").status_code for each in (link, spare)] == [404, 404]
    assert accounts.setup_link() is None


def test_only_a_real_link_sets_the_server_up(db):
    sign_in = accounts.sign_in_link(User.objects.create(username="visitor"))
    assert submit("/setup/guess/", "Eve").status_code == 404
    assert submit(sign_in.replace("enter", "setup"), "Eve").status_code == 404
    assert Client().get(accounts.setup_link().replace("setup", "enter")).status_code == 404


@pytest.mark.parametrize(("guarded", "leads"), [(True, 1), (False, 4)])
def test_a_raced_setup_link_makes_one_lead(transactional_db, monkeypatch, guarded, leads):
    link, all_past_the_check = accounts.setup_link(), Barrier(4)
    make_password = accounts.make_password

    def hash_together(password):
        all_past_the_check.wait(20)
        return make_password(password)

    def race(name):
        try:
            return submit(link, name).status_code
        finally:
            connection.close()

    monkeypatch.setattr(accounts, "make_password", hash_together)
    if not guarded:
        monkeypatch.setattr(FirstLead.objects, "create", lambda user: None)
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(race, "abcd"))
    assert statuses.count(302) == User.objects.count() == leads


def test_signing_in_ignores_case_and_never_leaves_the_site(lead):
    assert submit("/login/?next=/tokens/", " lead ").url == "/tokens/"
    assert submit("/login/?next=//elsewhere.test/", "Lead").url == "/"
    assert "do not match" in submit("/login/", "Lead", "wrong").text


def test_guessing_is_stopped_for_a_while_without_locking_others_out(lead):
    for _ in range(accounts.FAILURES_PER_NAME):
        assert submit("/login/", "LEAD", "wrong").status_code == 200

    assert submit("/login/", "Lead").status_code == 429
    assert submit("/login/", "Lead", REMOTE_ADDR="192.0.2.1").status_code == 302
    Attempt.objects.update(made_at=timezone.now() - timedelta(minutes=accounts.THROTTLE_MINUTES))
    assert submit("/login/", "Lead").status_code == 302


def test_guessing_across_names_is_stopped(lead, monkeypatch):
    monkeypatch.setattr(accounts, "FAILURES_PER_ADDRESS", 2)
    assert [submit("/login/", name, "wrong").status_code for name in "abc"] == [200, 200, 429]


def test_an_ipv6_network_counts_as_one_address(lead, monkeypatch):
    monkeypatch.setattr(accounts, "FAILURES_PER_NAME", 1)
    addresses = ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2")
    statuses = [submit("/login/", "Lead", "wrong", REMOTE_ADDR=each).status_code for each in addresses]
    assert statuses == [200, 429, 200, 200, 200]


def test_an_invited_worker_lands_on_the_project(api, project, client):
    page = submit(invite(api, project)["url"], "Zoë Brandt", client=client, follow=True)
    assert "Start working" in page.text
    assert project.members.get(user__username="Zoë Brandt").role == "worker"
    assert submit("/login/", "zoë brandt").status_code == 302


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [("LEAD", PASSWORD, "is taken"), ("Bo", "short", "at least 8"), ("Bo", "password1", "too common")],
)
def test_a_bad_account_is_refused_with_the_reason(api, project, name, password, message):
    assert message in submit(invite(api, project)["url"], name, password).text
    assert project.members.count() == 1


def test_a_withdrawn_link_is_dead(api, project):
    invitation = invite(api, project)
    api.delete(f"/api/projects/{project.pk}/invitations/{invitation['id']}/")
    assert submit(invitation["url"], "Bo").status_code == 404
    assert not User.objects.filter(username="Bo").exists()


def test_a_link_neither_demotes_a_lead_nor_restores_a_removed_worker(api, project, lead, client):
    url = invite(api, project)["url"]
    submit(url, "Bo", client=client)
    remove(project.members.get(role="worker"))
    client.post(url)
    client.force_login(lead)
    client.post(url)
    assert set(project.members.values_list("role", "active")) == {("lead", True), ("worker", False)}


def test_invite_links_use_the_public_url_if_there_is_one(api, project, settings):
    assert invite(api, project)["url"].startswith("http://testserver/join/")
    settings.PUBLIC_URL = "https://labels.example"
    assert invite(api, project)["url"].startswith("https://labels.example/join/")


def test_a_sign_in_link_works_until_it_expires(lead):
    link = accounts.sign_in_link(lead)
    assert Client().get(link, follow=True).context["user"] == lead
    Link.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 404


def test_a_token_is_shown_once_and_can_be_revoked(api):
    secret = api.post("/api/tokens/", {"name": "nightly"}).json()["token"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    listed = script.get("/api/tokens/")
    assert secret not in listed.text + str(list(Token.objects.values()))

    api.delete(f"/api/tokens/{listed.json()[-1]['id']}/")

    assert script.get("/api/tokens/").status_code == 401
