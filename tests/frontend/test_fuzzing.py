"""Schemathesis against every operation of the OpenAPI schema, with the ids of real objects.

FUZZ_EXAMPLES=30 FUZZ_SEED=7 makes a longer run, which also tries every awkward value in every place.
"""

import copy
import json
import os
import random
from collections import Counter
from functools import partial
from urllib.parse import urlencode

import msgspec
import pytest
import requests
import schemathesis
from django.db import transaction
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode

from pipeline.engine.messages import Submission
from pipeline.stages.messages import Point
from pipeline.workflows import WORKFLOWS
from tests.frontend.samples import script_of
from tests.frontend.test_access import TABLE, routes, url_of
from tests.frontend.world import ROLES, build
from tests.pipeline.cast import LEFT, Cast, Person

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", "1")), int(os.environ.get("FUZZ_SEED", "0"))
IS_LONG = EXAMPLES > 1
# What Schemathesis seldom thinks of, and a database may choke on.
AWKWARD = ("a\0b", "\ud800", 2**31, 2**63 - 1, 10**30, str(10**30), 1e308, float("nan"), "NaN", "²", [], None)
ARGUMENTS = {name: arguments for name, _, arguments in routes()}


def spoiled(value):
    """Copies of a body or query, each with one awkward value somewhere in it."""
    yield from AWKWARD
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(1, len(value))):
            for bad in spoiled(value[key]):
                changed = copy.copy(value)
                changed[key] = bad
                yield changed


def some(values, count=3):
    values = list(values)
    return values if IS_LONG else random.Random(SEED).sample(values, min(count, len(values)))


def cases_of(operation, mode):
    found = []

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        found.append(case)

    collect()
    return found


def with_real_ids(body, ids):
    real = {
        "assignment": str(ids["assignment_id"]),
        "masks": [ids["mask_id"]],
        "category": ids["category_id"],
    }
    return {key: real.get(key, value) for key, value in body.items()} if isinstance(body, dict) else body


def requests_for(operation, ids):
    """Each is a query string, a body and its content type."""
    takes_body = bool(list(operation.body))
    if not takes_body and not list(operation.query):
        yield "", b"", ""
        return
    cases = cases_of(operation, GenerationMode.POSITIVE)
    for case in cases + (cases_of(operation, GenerationMode.NEGATIVE) if IS_LONG else []):
        case.body = with_real_ids(case.body, ids)
        parts = case.as_transport_kwargs(base_url="http://testserver")
        sent = requests.Request(**parts).prepare()
        yield sent.path_url.partition("?")[2], sent.body or b"", sent.headers.get("Content-Type", "")
    bodies = [case.body for case in cases if case.media_type == "application/json"]
    for body in some(spoiled(max(bodies, key=lambda body: len(str(body))))) if bodies else ():
        yield "", json.dumps(body), "application/json"
    query = cases[-1].query or {}
    for name, value in some((each.name, value) for each in operation.query for value in AWKWARD):
        yield urlencode(query | {name: value}, errors="surrogatepass"), b"", ""


class Sender:
    """Leaves the database as it was, and keeps one request for each way in which a route crashed."""

    def __init__(self, user):
        self.client, self.statuses, self.crashes = script_of(user), Counter(), {}
        self.client.raise_request_exception = False

    def send(self, method, url, body, content_type):
        with transaction.atomic():
            response = self.client.generic(method, url, body, content_type)
            response.getvalue()
            transaction.set_rollback(True)
        self.statuses[response.status_code] += 1
        if response.status_code >= 500:
            error = response.exc_info and response.exc_info[1]
            self.crashes[method, url.partition("?")[0], type(error)] = f"{url} {body[:300]!r}: {error!r:.200}"


def assert_sound(senders):
    for sender in senders:
        print(dict(sender.statuses), *sender.crashes.values(), sep="\n")
    assert all(sender.statuses[200] and not sender.crashes for sender in senders)


def test_no_request_of_a_lead_or_a_worker_crashes(lead, tmp_path):
    world = build(lead, tmp_path)
    senders = {role: Sender(world.users[role]) for role in ("lead", "worker")}
    schema = schemathesis.openapi.from_dict(json.loads(json.dumps(SchemaGenerator().get_schema(public=True))))
    operations = [result.ok() for result in schema.get_all_operations()]
    workers = [each for each in operations if each.tags == ["work"]]
    for operation in workers + some((each for each in operations if each not in workers), 15):
        name, method = resolve(operation.path.format_map(world.ids)).url_name, operation.method.upper()
        url, allowed = (
            url_of(world, name, ARGUMENTS[name]),
            dict(zip(ROLES, TABLE[name][method], strict=True)),
        )
        for query, body, content_type in requests_for(operation, world.ids):
            for role, sender in senders.items():
                if allowed[role] != 403:
                    sender.send(method, f"{url}?{query}", body, content_type)
    assert_sound(senders.values())


@pytest.mark.parametrize("workflow", list(WORKFLOWS) if IS_LONG else ["lvis"])
def test_no_answer_to_a_task_that_is_really_held_crashes(db, workflow):
    cast = Cast(workflow=workflow, scenes=[{"dog": [LEFT], "cat": [Point(50, 50)]}])
    senders, tried = [], set()

    def spoil_then_submit(person, task, answer):
        if answer.stage not in tried:
            tried.add(answer.stage)
            senders.append(sender := Sender(person.user))
            right = json.loads(msgspec.json.encode(Submission(task.assignment, answer)))
            for each in (right, *some(spoiled(right), 10)):
                body = json.dumps({"answers": [each]})
                sender.send("POST", f"/api/projects/{cast.project.pk}/work/", body, "application/json")
        Person.submit(person, task, answer)

    for person in cast.people:
        person.submit = partial(spoil_then_submit, person)
    cast.work()
    assert tried
    assert_sound(senders)
