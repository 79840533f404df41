"""Every route, tried by every kind of visitor."""

import copy

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests.frontend.samples import script_of
from tests.frontend.world import ROLES, build

# The status that each of the roles gets. A 400 is an empty body, refused after access was granted.
LEAD_PAGE = (302, 403, 403, 404, 403, 404, 404, 200)
ANY_LEAD_PAGE = (302, 403, 403, 403, 403, 403, 200, 200)
SIGNED_IN_PAGE = (302, 200, 200, 200, 200, 200, 200, 200)
MEMBER_PAGE = (302, 200, 200, 404, 200, 404, 404, 200)


def everyone(status):
    return (status,) * len(ROLES)


def lead_api(status=200):
    return (401, 403, 403, 404, 403, 404, 404, status)


def member_api(status=200):
    return (401, status, status, 404, status, 404, 404, status)


def any_lead_api(status=200):
    return (401, 403, 403, 403, 403, 403, status, status)


TABLE = {
    "health": {"GET": everyone(200)},
    # Without a token of their own, they are off.
    "metrics": {"GET": everyone(404)},
    "schema": {"GET": everyone(200)},
    "ping": {"GET": (401, 200, 200, 200, 200, 200, 200, 200)},
    "login": {"GET": everyone(200), "POST": everyone(200)},
    "logout": {"POST": everyone(302)},
    "setup": {"GET": everyone(404), "POST": everyone(404)},
    "enter": {"GET": everyone(404)},
    "join": {"GET": everyone(200), "POST": (200, 302, 302, 404, 302, 302, 302, 302)},
    "password": {"GET": SIGNED_IN_PAGE, "POST": SIGNED_IN_PAGE},
    "reset": {"GET": everyone(200), "POST": everyone(200)},
    # Being signed in stands for neither a participant id, nor an arrival, nor a return link's key.
    "study": {"GET": everyone(403)},
    "study-consent": {"GET": everyone(403), "POST": everyone(403)},
    "study-return": {"GET": everyone(403)},
    "study-end": {"GET": (302, 404, 404, 404, 200, 404, 404, 404)},
    "projects": {"GET": (302, 302, 302, 200, 302, 302, 200, 200)},
    "new-project": {"GET": ANY_LEAD_PAGE},
    "tokens": {"GET": ANY_LEAD_PAGE},
    "reference": {"GET": ANY_LEAD_PAGE},
    "project": {"GET": MEMBER_PAGE},
    "work": {"GET": MEMBER_PAGE},
    "images": {"GET": LEAD_PAGE},
    "duplicates": {"GET": LEAD_PAGE},
    "vocabulary": {"GET": LEAD_PAGE},
    "category": {"GET": LEAD_PAGE},
    "people": {"GET": LEAD_PAGE},
    "worker": {"GET": LEAD_PAGE},
    "revoke": {"GET": LEAD_PAGE},
    "gold": {"GET": LEAD_PAGE},
    "completion": {"GET": LEAD_PAGE},
    "agreement": {"GET": LEAD_PAGE},
    "export": {"GET": LEAD_PAGE},
    "settings": {"GET": LEAD_PAGE},
    "import": {"GET": LEAD_PAGE},
    "wordnet": {"GET": LEAD_PAGE},
    "survey": {"GET": LEAD_PAGE},
    "releases": {"GET": LEAD_PAGE},
    "release": {"GET": LEAD_PAGE},
    "scoring": {"GET": LEAD_PAGE},
    "scores": {"GET": LEAD_PAGE},
    "preview": {"GET": LEAD_PAGE},
    "queue": {"GET": LEAD_PAGE},
    "audit-sample": {"GET": LEAD_PAGE},
    "stage": {"GET": LEAD_PAGE},
    "explorer": {"GET": LEAD_PAGE},
    "explorer-image": {"GET": LEAD_PAGE},
    "explorer-mask": {"GET": LEAD_PAGE},
    "explorer-object": {"GET": LEAD_PAGE},
    "explorer-correct": {"GET": LEAD_PAGE},
    "log": {"GET": LEAD_PAGE},
    "pay": {"GET": LEAD_PAGE},
    "marketplace": {"GET": LEAD_PAGE},
    "marketplace-study": {"GET": LEAD_PAGE},
    "report": {"GET": LEAD_PAGE},
    "anonymise": {"GET": LEAD_PAGE},
    "delete-project": {"GET": LEAD_PAGE},
    "api-work": {"GET": member_api(), "POST": member_api()},
    "api-task-image": {"GET": (401, 200, 404, 404, 404, 404, 404, 404)},
    "api-assist": {"POST": (401, 400, 404, 404, 404, 404, 404, 404)},
    "api-categories": {"GET": member_api()},
    "api-examples": {"GET": member_api()},
    "api-example": {"GET": member_api(404)},
    "api-projects": {"GET": any_lead_api(), "POST": any_lead_api(400)},
    "api-tokens": {"GET": any_lead_api(), "POST": any_lead_api(400)},
    "api-token": {"DELETE": (401, 403, 403, 403, 403, 403, 404, 204)},
    "api-project": {"GET": lead_api(), "PATCH": lead_api()},
    "api-progress": {"GET": lead_api()},
    "api-images": {"GET": lead_api(), "POST": lead_api(415)},
    "api-photo": {"GET": lead_api()},
    "api-thumbnail": {"GET": lead_api()},
    "api-duplicates": {"GET": lead_api(), "POST": lead_api(202)},
    "api-left-out": {"GET": lead_api(), "POST": lead_api(202)},
    "api-one-left-out": {"PUT": lead_api(204), "DELETE": lead_api(204)},
    "api-category": {"PATCH": lead_api()},
    "api-merge": {"POST": lead_api(400)},
    "api-vocabulary": {"POST": lead_api(400)},
    "api-pass": {"GET": lead_api(), "POST": lead_api()},
    "api-invitations": {"GET": lead_api(), "POST": lead_api(201)},
    "api-invitation": {"DELETE": lead_api(204)},
    "api-members": {"GET": lead_api()},
    "api-member": {"DELETE": lead_api(204)},
    "api-standings": {"GET": lead_api()},
    "api-pause": {"PUT": lead_api(400), "DELETE": lead_api(204)},
    "api-revocation": {"GET": lead_api(), "POST": lead_api(202)},
    "api-annotations": {"POST": lead_api(415)},
    "api-gold": {"GET": lead_api(), "DELETE": lead_api()},
    "api-authoring": {"POST": lead_api(400)},
    "api-promotion": {"POST": lead_api(202)},
    "api-gold-images": {"GET": lead_api()},
    "api-gold-image": {"DELETE": lead_api()},
    "api-doubtful": {"GET": lead_api()},
    "api-one-gold": {"DELETE": lead_api(204)},
    "api-vouch": {"POST": lead_api(204)},
    "api-completion": {"GET": lead_api(), "POST": lead_api(400)},
    "api-repeats": {"GET": lead_api(400), "POST": lead_api(400)},
    "api-agreement": {"GET": lead_api(404), "POST": lead_api(400)},
    "api-flags": {"GET": lead_api()},
    "api-send-back": {"POST": lead_api(204)},
    "api-give-up": {"POST": lead_api(204)},
    "api-exports": {"GET": lead_api(), "POST": lead_api(400)},
    "api-download": {"GET": lead_api()},
    "api-job": {"GET": lead_api()},
    "api-wordnet": {"GET": lead_api(400), "POST": lead_api(400)},
    "api-retire": {"POST": lead_api(204), "DELETE": lead_api(204)},
    "api-retired": {"GET": lead_api()},
    "api-propose": {"POST": member_api(400)},
    "api-proposals": {"GET": lead_api()},
    "api-proposal": {"POST": lead_api(204), "DELETE": lead_api(204)},
    "api-survey": {"GET": lead_api(), "POST": lead_api(400), "DELETE": lead_api(204)},
    "api-survey-keep": {"POST": lead_api(400)},
    "api-releases": {"GET": lead_api(), "POST": lead_api(202)},
    "api-release": {"GET": lead_api()},
    "api-release-datasheet": {"GET": lead_api()},
    "api-release-archive": {"GET": lead_api()},
    "api-scorings": {"GET": lead_api(), "POST": lead_api(415)},
    "api-scoring": {"GET": lead_api()},
    "api-member-restore": {"POST": lead_api()},
    "api-member-promote": {"POST": lead_api()},
    "api-member-reset": {"POST": lead_api(201)},
    # The last lead cannot.
    "api-step-down": {"POST": lead_api(400)},
    "api-queue": {"GET": lead_api()},
    "api-failed-scenes": {"GET": lead_api()},
    "api-failed-scene": {"POST": lead_api(400)},
    "api-failed-objects": {"GET": lead_api()},
    "api-failed-object": {"POST": lead_api(400)},
    "api-open-contests": {"GET": lead_api()},
    "api-uphold": {"POST": lead_api(204)},
    "api-decline": {"POST": lead_api(400)},
    "api-contests": {"POST": member_api(400)},
    "api-audit-sample": {"GET": lead_api(), "POST": lead_api(202)},
    "api-audit-masks": {"GET": lead_api()},
    "api-audit-verdict": {"PUT": lead_api(400), "DELETE": lead_api(204)},
    "api-dashboard": {"GET": lead_api()},
    "api-explorer": {"GET": lead_api()},
    "api-explorer-image": {"GET": lead_api()},
    "api-detail": {"GET": lead_api()},
    "api-explorer-mask": {"GET": lead_api()},
    "api-outline": {"PUT": lead_api(400)},
    "api-acts": {"GET": lead_api(), "POST": lead_api(400)},
    "api-pay": {"GET": lead_api(), "PATCH": lead_api()},
    "api-rates": {"GET": lead_api(), "POST": lead_api(400)},
    "api-wages": {"GET": lead_api()},
    # Nothing more is owed.
    "api-payouts": {"GET": lead_api(), "POST": lead_api(400)},
    "api-payout-file": {"GET": lead_api()},
    "api-earnings": {"GET": member_api()},
    "api-studies": {"GET": lead_api(), "POST": lead_api(400)},
    "api-study": {"PATCH": lead_api()},
    "api-report": {"GET": lead_api(), "POST": lead_api(202)},
    "api-report-file": {"GET": lead_api()},
    "api-received": {"POST": lead_api(400)},
    "api-member-anonymise": {"POST": lead_api()},
    "api-project-delete": {"POST": lead_api(400)},
    "api-preview": {"GET": lead_api(), "POST": lead_api()},
    "api-preview-propose": {"POST": lead_api(400)},
    "api-preview-photo": {"GET": lead_api()},
}


def routes(patterns=None, arguments=()):
    """Each route's name, view and argument names."""
    for each in patterns or get_resolver().url_patterns:
        names = (*arguments, *each.pattern.converters)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, names)
        else:
            yield each.name, each.callback, names


@pytest.fixture
def world(lead, tmp_path):
    return build(lead, tmp_path)


def url_of(world, name, arguments, **others):
    ids = world.ids | world.own_ids.get(name, {}) | others
    return reverse(name, args=[ids[argument] for argument in arguments])


def browser_of(user, **options):
    client = Client(**options)
    if user:
        client.force_login(user)
    return client


def status(client, method, url):
    """Leaves the database and the browser's cookies as they were."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, url, "{}", "application/json")
        transaction.set_rollback(True)
        response.getvalue()
    client.cookies = cookies
    assert "default-src 'self';" in response["Content-Security-Policy"], url
    return response.status_code


def test_the_table_has_every_route_and_method():
    assert sorted(str(name) for name, _, _ in routes()) == sorted(TABLE)
    for name, view, _ in routes():
        if api := getattr(view, "cls", None):
            assert set(api().allowed_methods) - {"OPTIONS"} == set(TABLE[name]), name


def test_each_role_gets_what_the_table_says(world):
    found, browsers = {}, [browser_of(user) for user in world.users.values()]
    for name, _, arguments in routes():
        url = url_of(world, name, arguments)
        found[name] = {
            method: tuple(status(browser, method, url) for browser in browsers) for method in TABLE[name]
        }
    assert {name: got for name, got in found.items() if got != TABLE[name]} == {}


def test_a_lead_cannot_reach_other_peoples_objects_through_their_own_project(world):
    browser = browser_of(world.users["other lead"])
    found = {
        (name, method): status(
            browser,
            method,
            url_of(world, name, arguments, project_id=world.other_project.pk),
        )
        for name, _, arguments in routes()
        for method in TABLE[name]
        if "project_id" in arguments and set(arguments) - {"project_id", "stage"}
    }
    assert found
    assert {route: got for route, got in found.items() if got != 404} == {}


def test_metrics_open_to_their_own_token_and_to_no_role(world, settings, monkeypatch):
    # A count would be saved by a timer, during some later test.
    monkeypatch.setattr("crowdmask.middleware.count_request", lambda *_: None)
    settings.METRICS_TOKEN = "for-prometheus"
    url = reverse("metrics")
    clients = [*map(browser_of, world.users.values()), script_of(world.users["lead"])]
    assert {client.get(url).status_code for client in clients} == {401}
    assert Client().get(url, headers={"Authorization": "Bearer for-prometheus"}).status_code == 200


def test_a_paused_worker_is_told_so_and_gets_no_task_at_that_stage(world):
    url = url_of(world, "api-work", ["project_id"])
    reply = browser_of(world.users["paused worker"]).post(url, {"stage": "verify"}, "application/json").json()
    assert (reply["tasks"], reply["idle"]["reason"]) == ([], "barred")


def test_no_route_lets_a_session_write_without_its_csrf_token(world):
    browser = browser_of(world.users["lead"], enforce_csrf_checks=True)
    found = {
        (name, method): status(browser, method, url_of(world, name, arguments))
        for name, _, arguments in routes()
        for method in set(TABLE[name]) - {"GET"}
    }
    assert {route: got for route, got in found.items() if got != 403} == {}
    assert "That form has expired" in browser.post("/logout/").text
