"""Real threads on real connections. Each guard is also switched off once, to show that the test can fail."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection, transaction
from django.db.models import Count

from pipeline.audit import audit
from pipeline.dashboard.progress import progress
from pipeline.database import sql
from pipeline.engine import exchange
from pipeline.engine.leases import release
from pipeline.engine.messages import Submission
from pipeline.models import Assignment
from pipeline.oversight import acts
from pipeline.stages import STAGES, stages_of
from pipeline.tasks import catch_up
from tests.pipeline.cast import APPROVE, LEFT, RIGHT, Cast, outline
from tests.pipeline.chaos import any_answer

pytestmark = pytest.mark.django_db(transaction=True)


def together(*actions):
    def run(action):
        with contextlib.closing(connection):
            return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_32_racing_workers_keep_every_rule():
    crowd = Cast("paper", people=32, scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [LEFT]}] * 4, negative_target=2)
    done, deadline = threading.Event(), time.monotonic() + 200

    def choose(task, random):
        return crowd.right_answer(task) if random.random() < 0.8 else any_answer(crowd, task, random)

    def work(person, random):
        answers, skips = [], []
        while not done.is_set():
            reply = person.send(answers=answers, skips=skips, want=random.choice([1, 1, 3]))
            if random.random() < 0.1:
                person.send(answers=answers, want=0)
            skips = [task.assignment for task in reply.tasks if random.random() < 0.05]
            answers = [
                Submission(t.assignment, choose(t, random)) for t in reply.tasks if t.assignment not in skips
            ]
            if not reply.tasks:
                done.wait(1)

    def sweep():
        try:
            while not progress(crowd.project).done and time.monotonic() < deadline:
                catch_up(crowd.project)
                release(Assignment.objects.filter(member=Random().choice(crowd.people).member))
                time.sleep(0.3)
        finally:
            done.set()

    together(
        sweep, *(lambda p=person, n=number: work(p, Random(n)) for number, person in enumerate(crowd.people))
    )

    assert progress(crowd.project).done
    assert audit(crowd.project) == []
    for stage in stages_of(crowd.project):
        counted = crowd.project.questions.filter(stage=stage.name, answers__counted=True).annotate(
            votes=Count("answers")
        )
        assert 0 < max(question.votes for question in counted) <= stage.most_answers(crowd.project.rules)


@pytest.fixture(params=["locked", "unlocked"])
def locked(request, monkeypatch):
    if request.param == "unlocked":
        monkeypatch.setattr(sql, "locking", lambda *_, **__: "")
        # SQLite's lock is the transaction itself.
        monkeypatch.setattr(transaction.Atomic, "__enter__", lambda _: None)
        monkeypatch.setattr(transaction.Atomic, "__exit__", lambda *_: None)
        monkeypatch.setattr("django.db.models.QuerySet.select_for_update", lambda rows, **_: rows)
    return request.param == "locked"


def meet_after(monkeypatch, module, name):
    """Hold each caller after that step until the other has made it too, or has plainly been kept out."""
    step, barrier = getattr(module, name), threading.Barrier(2)

    def paused(*args, **options):
        result = step(*args, **options)
        with contextlib.suppress(threading.BrokenBarrierError):
            barrier.wait(1)
        return result

    monkeypatch.setattr(module, name, paused)


def test_two_claims_at_once_lease_a_question_once(locked, monkeypatch):
    crowd = Cast("team").work("spot", "mark")
    meet_after(monkeypatch, sql, "lock_claimable")
    tasks = together(*(lambda p=person: p.task("segment") for person in crowd.people))
    assert (tasks.count(None) == 1) == locked


def test_two_votes_at_once_are_both_counted(locked, monkeypatch):
    crowd = Cast("paper").work("spot", "mark")
    drawer, *judges = crowd.people[:3]
    drawer.answers("segment", outline(LEFT))
    tasks = [judge.task("verify") for judge in judges]
    meet_after(monkeypatch, exchange, "open_desk")

    together(
        *(lambda j=judge, t=task: j.submit(t, APPROVE) for judge, task in zip(judges, tasks, strict=True))
    )
    assert (audit(crowd.project) == []) == locked


def test_an_answer_and_the_expiry_of_its_lease_do_not_overwrite_each_other(locked, monkeypatch):
    crowd = Cast("paper").work("spot", "mark")
    person = crowd.people[0]
    task = person.task()
    read, answered = threading.Event(), threading.Event()
    save = sql.save

    def slow_expiry(rows):
        if threading.current_thread().name == "expiry" and not read.is_set():
            read.set()
            answered.wait(1)
        save(rows)

    def expire():
        threading.current_thread().name = "expiry"
        release(Assignment.objects.all())

    def answer():
        read.wait(10)
        person.submit(task, outline(LEFT))
        answered.set()

    monkeypatch.setattr(sql, "save", slow_expiry)
    together(expire, answer)
    assert (audit(crowd.project) == []) == locked


def test_a_vote_does_not_undo_a_rejection_that_a_lead_makes_meanwhile(locked, monkeypatch):
    crowd = Cast("team").work("spot", "mark")
    drawer, judge = crowd.people
    drawer.answers("segment", outline(LEFT))
    task, [instance] = judge.task("verify"), crowd.instances()
    read, rejected = threading.Event(), threading.Event()
    follow = STAGES["verify"].follow

    def slow_follow(*arguments):
        read.set()
        rejected.wait(1)
        return follow(*arguments)

    def reject():
        read.wait(10)
        acts.reject(crowd.project, drawer.user, [instance.id])
        rejected.set()

    monkeypatch.setattr(STAGES["verify"], "follow", slow_follow)
    together(lambda: judge.submit(task, APPROVE), reject)
    assert (not crowd.masks().exists()) == locked
