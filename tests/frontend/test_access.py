"""Every route, tried by every kind of visitor."""

from io import BytesIO
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from frontend import accounts
from pipeline import jobs, projects, releases, scoring, transfers
from pipeline.gold.sources import add_file
from pipeline.scoring import Task
from tests.frontend.samples import flag_a_mask, trusted_file
from tests.pipeline.cast import Cast, Person

ROLES = ("anonymous", "worker", "removed worker", "other worker", "other lead", "lead")
# The status that each of them gets. A 400 is an empty body, refused after access was granted.
LEAD_PAGE = (302, 403, 404, 404, 404, 200)
MEMBER_PAGE = (302, 200, 404, 404, 404, 200)
ANY_LEAD_PAGE = (302, 403, 403, 403, 200, 200)
MEMBER_API = (401, 200, 404, 404, 404, 200)


def everyone(status):
    return (status,) * len(ROLES)


def lead_api(status=200):
    return (401, 403, 404, 404, 404, status)


def any_lead_api(status=200):
    return (401, 403, 403, 403, status, status)


TABLE = {
    "health": {"GET": everyone(200)},
    "schema": {"GET": everyone(200)},
    "ping": {"GET": (401, 200, 200, 200, 200, 200)},
    "login": {"GET": everyone(200), "POST": everyone(200)},
    "logout": {"POST": everyone(302)},
    "setup": {"GET": everyone(404), "POST": everyone(404)},
    "enter": {"GET": everyone(404)},
    "join": {"GET": everyone(200), "POST": (200, 302, 404, 302, 302, 302)},
    "projects": {"GET": (302, 302, 200, 302, 200, 200)},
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
    "flags": {"GET": LEAD_PAGE},
    "completion": {"GET": LEAD_PAGE},
    # Only amodal projects have it.
    "agreement": {"GET": (*LEAD_PAGE[:-1], 404)},
    "export": {"GET": LEAD_PAGE},
    "settings": {"GET": LEAD_PAGE},
    "import": {"GET": LEAD_PAGE},
    "wordnet": {"GET": LEAD_PAGE},
    "survey": {"GET": LEAD_PAGE},
    "releases": {"GET": LEAD_PAGE},
    "release": {"GET": LEAD_PAGE},
    "scoring": {"GET": LEAD_PAGE},
    "scores": {"GET": LEAD_PAGE},
    "api-work": {"GET": MEMBER_API, "POST": MEMBER_API},
    "api-task-image": {"GET": (401, 200, 404, 404, 404, 404)},
    "api-categories": {"GET": MEMBER_API},
    "api-examples": {"GET": MEMBER_API},
    "api-example": {"GET": (401, 404, 404, 404, 404, 404)},
    "api-projects": {"GET": any_lead_api(), "POST": any_lead_api(400)},
    "api-tokens": {"GET": any_lead_api(), "POST": any_lead_api(400)},
    "api-token": {"DELETE": (401, 403, 403, 403, 404, 204)},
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
    "api-promotion": {"POST": lead_api(400)},
    "api-gold-images": {"GET": lead_api()},
    "api-gold-image": {"DELETE": lead_api()},
    "api-doubtful": {"GET": lead_api()},
    "api-one-gold": {"DELETE": lead_api(204)},
    "api-vouch": {"POST": lead_api(204)},
    "api-completion": {"GET": lead_api(), "POST": lead_api(400)},
    "api-repeats": {"POST": lead_api(400)},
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
    "api-propose": {"POST": (401, 400, 404, 404, 404, 400)},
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
    ours, theirs = Cast(), Cast()
    project = ours.project
    accounts.adopt(project)
    worker, task = flag_a_mask(ours, "Blurred")
    add_file(project, trusted_file(tmp_path, "0.png"))
    removed = Person(project)
    projects.remove(removed.member)
    other_lead = User.objects.create(username="other lead")
    projects.join(theirs.project, other_lead, "lead")
    invitation = project.invitations.create()
    accounts.create_token(lead, "script")
    job = transfers.start_export(project, "lvis", images=False, partial=False)
    releases.start(project, formats=["lvis"])
    jobs.run_due()
    scored = scoring.start_scoring(
        project, BytesIO(b"[]"), name="none.json", release=1, split="train", task=Task.LVIS, iou=None
    )
    jobs.run_due()
    image = project.images.get()
    proposal = project.proposals.create(member=worker.member, name="fox", key="fox", image=image, x=1, y=1)
    users = (None, worker.user, removed.user, theirs.people[0].user, other_lead, lead)
    return SimpleNamespace(
        users=dict(zip(ROLES, users, strict=True)),
        other_project=theirs.project,
        own_ids={"scores": {"job_id": scored.pk}, "api-scoring": {"job_id": scored.pk}},
        ids={
            "project_id": project.pk,
            "image_id": project.images.get().pk,
            "category_id": ours.ids["dog"],
            "invitation_id": invitation.pk,
            "code": invitation.code,
            "member_id": worker.member.pk,
            "question_id": project.questions.get(state="flagged").pk,
            "assignment_id": task.assignment,
            "mask_id": 1,
            "gold_id": project.gold.first().pk,
            "stage": "verify",
            "job_id": job.pk,
            "token_id": lead.tokens.get().pk,
            "number": 1,
            "name": "lvis",
            "proposal_id": proposal.pk,
            "secret": "not-a-real-link",
        },
    )


def url_of(world, name, arguments, **others):
    ids = world.ids | world.own_ids.get(name, {}) | others
    return reverse(name, args=[ids[argument] for argument in arguments])


def status(user, method, url):
    with transaction.atomic():
        client = Client()
        if user:
            client.force_login(user)
        response = client.generic(method, url, "{}", "application/json")
        transaction.set_rollback(True)
        response.getvalue()
    return response.status_code


def test_the_table_has_every_route_and_method():
    assert sorted(str(name) for name, _, _ in routes()) == sorted(TABLE)
    for name, view, _ in routes():
        if api := getattr(view, "cls", None):
            assert set(api().allowed_methods) - {"OPTIONS"} == set(TABLE[name]), name


def test_each_role_gets_what_the_table_says(world):
    found = {}
    for name, _, arguments in routes():
        url = url_of(world, name, arguments)
        found[name] = {
            method: tuple(status(user, method, url) for user in world.users.values())
            for method in TABLE[name]
        }
    assert found == TABLE


def test_a_lead_cannot_reach_other_peoples_objects_through_their_own_project(world):
    found = {
        (name, method): status(
            world.users["other lead"],
            method,
            url_of(world, name, arguments, project_id=world.other_project.pk),
        )
        for name, _, arguments in routes()
        for method in TABLE[name]
        if len(arguments) > 1
    }
    assert set(found.values()) == {404}, found


def test_a_session_cannot_write_without_its_csrf_token(lead):
    client = Client(enforce_csrf_checks=True)
    client.force_login(lead)
    assert client.post("/api/projects/", {"name": "forged"}).status_code == 403
    assert "That form has expired" in client.post("/logout/").text
