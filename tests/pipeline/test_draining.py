"""Whatever the smallest crew does, in whatever order, the project finishes."""

from itertools import product
from random import Random

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.dashboard.progress import progress
from pipeline.engine.messages import Submission
from pipeline.oversight import flags
from pipeline.quality.revocation import revoke
from pipeline.rules import RULE_SETS
from pipeline.tasks import catch_up
from pipeline.vocabulary import retiring
from pipeline.vocabulary.categories import merge
from tests.pipeline.cast import Cast, Person
from tests.pipeline.chaos import any_answer, any_ruling

ACTS = ["answer"] * 6 + [
    "answer many",
    "skip",
    "abandon",
    "answer late",
    "flag",
    "lead",
    "sweep",
    "merge",
    "revoke",
    "retire",
    "rule",
    "rule",
]


def act(crowd, person, what, abandoned, random):
    tasks = person.send(want=5 if what == "answer many" else 1).tasks
    match what:
        case "answer" | "answer many":
            person.send(
                answers=[Submission(t.assignment, any_answer(crowd, t, random)) for t in tasks], want=0
            )
        case "skip":
            person.send(skips=[task.assignment for task in tasks])
        case "abandon":
            abandoned += [(person, task) for task in tasks]
            crowd.expire_leases()
        case "answer late" if abandoned:
            person, task = abandoned.pop(random.randrange(len(abandoned)))
            person.submit(task, any_answer(crowd, task, random))
        case "flag" if tasks:
            person.flags(tasks[0])
        case "lead":
            for question in flags.flagged(crowd.project):
                random.choice([flags.send_back, flags.give_up])(question)
        case "rule":
            any_ruling(crowd, random)
        case "sweep":
            catch_up(crowd.project)
        case "retire" if "cat" in crowd.ids:
            if crowd.category("cat").retired:
                retiring.restore(crowd.project, crowd.category("cat"))
            else:
                retiring.retire(crowd.project, crowd.project.categories.filter(name="cat"))
            crowd.check()
        case "merge" if (
            random.random() < 0.3 and "puppy" in crowd.ids and not crowd.category("puppy").merged_into
        ):
            merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
        case "revoke" if random.random() < 0.3:
            revoke(person.member)
            abandoned[:] = [each for each in abandoned if each[0] is not person]
            crowd.people[crowd.people.index(person)] = Person(crowd.project)
            catch_up(crowd.project)
            crowd.check()
    return bool(tasks)


@pytest.mark.parametrize(
    ("workflow", "rules"),
    [*(("lvis", rules) for rules in RULE_SETS), *product(["amodal", "salient"], ["adaptive", "team"])],
)
@settings(
    max_examples=3, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(seed=st.integers(0, 2**32), acts=st.integers(30, 90))
def test_work_drains_with_the_smallest_crew(db, workflow, rules, seed, acts):
    drain(workflow, rules, seed, acts)


def test_an_object_that_the_lead_gave_up_stays_failed_through_a_revocation(db):
    # The seed found this among these acts.
    drain("salient", "team", 631242, 65, ACTS[: ACTS.index("revoke") + 1])


def drain(workflow, rules, seed, acts, choices=ACTS):
    random = Random(seed)
    with transaction.atomic():
        crowd = Cast(rules, scenes=[{}, {}], workflow=workflow)
        abandoned = []
        for _ in range(acts):
            act(crowd, random.choice(crowd.people), random.choice(choices), abandoned, random)
        crowd.check()

        for question in flags.flagged(crowd.project):
            flags.send_back(question)
        idle_rounds = 0
        while idle_rounds < 2:
            catch_up(crowd.project)
            worked = [act(crowd, person, "answer many", abandoned, random) for person in crowd.people]
            idle_rounds = 0 if any(worked) else idle_rounds + 1

        assert progress(crowd.project).done
        crowd.check()
        transaction.set_rollback(True)
