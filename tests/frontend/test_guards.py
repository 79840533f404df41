"""The rate of work requests, clients behind a proxy, and secrets in logs."""

import logging

import msgspec
import pytest
from django.test import Client
from django.urls import reverse

from crowdmask.logs import JsonFormatter, TextFormatter
from frontend.api import allowances, work
from frontend.people import accounts
from tests.frontend.samples import script_of
from tests.pipeline.cast import Cast


def test_only_new_answers_let_a_worker_past_the_rate_of_requests(db, monkeypatch, django_assert_num_queries):
    now = 0
    monkeypatch.setattr(allowances, "monotonic", lambda: now)
    monkeypatch.setattr(work, "WORK_REQUESTS", allowances.Allowance(3))
    cast = Cast(scenes=[{}] * 6)
    person, url = cast.people[0], f"/api/projects/{cast.project.pk}/work/"
    script = script_of(person.user)

    def post(body):
        return script.generic("POST", url, msgspec.json.encode(body), "application/json").status_code

    for _ in range(5):
        task = person.task()
        answered = {"answers": [{"assignment": task.assignment, "answer": cast.right_answer(task)}]}
        assert post(answered) == 200
    assert [post(answered), post({}), script.get(url).status_code, post(answered)] == [200, 200, 200, 429]
    # The one that finds the token's owner.
    with django_assert_num_queries(1):
        assert script.get(url)["Retry-After"] == "20"
    assert script_of(cast.people[1].user).get(url).status_code == 200
    now = 20
    assert [post({}), post({})] == [200, 429]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "told_apart"),
    [
        (0, "192.0.2.{}", False),
        (1, "192.0.2.{}", True),
        (1, "192.0.2.{}, 198.51.100.1", False),
        (1, "nonsense {}", False),
        (2, "192.0.2.{}, 198.51.100.1", True),
        (2, "192.0.2.{}", False),
    ],
)
def test_throttling_believes_only_the_proxies(lead, settings, monkeypatch, proxies, forwarded, told_apart):
    settings.PROXIES = proxies
    monkeypatch.setattr(accounts, "FAILURES_PER_NAME", 1)

    def guess(client):
        headers = {"X-Forwarded-For": forwarded.format(client)}
        return Client().post("/login/", {"name": "Lead", "password": "wrong"}, headers=headers).status_code

    assert [guess(1), guess(1), guess(2)] == [200, 429, 200 if told_apart else 429]


@pytest.mark.parametrize("formatter", [TextFormatter(), JsonFormatter()], ids=["text", "json"])
def test_logs_hide_the_secret_in_a_link(db, caplog, monkeypatch, formatter):
    secret = "K3y-to_all"
    paths = [reverse(name, args=[secret]) for name in ("setup", "enter", "join", "reset", "study-consent")]
    paths += [reverse("study-return", args=[1, secret]), f"/login/?next=/join/{secret}/"]

    def fail(guard, request, *_):
        raise RuntimeError(f"At {request.build_absolute_uri()}")

    monkeypatch.setattr("frontend.guards.RequestGuard.process_view", fail)
    for path in paths:
        caplog.clear()
        assert Client(raise_request_exception=False).get(path).status_code == 500
        [record] = caplog.records
        assert secret in logging.Formatter().format(record)
        assert secret not in (line := formatter.format(record)) and "[hidden]" in line
