"""A large and a small project in databases of their own, with scripted workers. Set Django up first."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from random import random
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connections

from annotation.models import Image, Sheet
from annotation.vocabulary import Term, add_vocabulary
from benchmarks.harness.backlog import CATEGORIES, HEIGHT, PLACES, WIDTH
from benchmarks.harness.database import execute
from benchmarks.harness.shapes import ring_around
from pipeline.engine.exchange import exchange
from pipeline.engine.leases import release
from pipeline.engine.messages import WorkRequest
from pipeline.models import Assignment, Member, Project, Question, Standing
from pipeline.projects import create_project, join

# A person's seconds per answer. Three people share one search of 50 seconds.
SECONDS = {"spot": 17, "mark": 9, "segment": 79, "verify": 3.5, "recall": 6, "negative": 3.5}
# Every new image has 3 categories of 4 objects, which under the paper's rules takes this many answers.
ANSWERS_PER_IMAGE = {"spot": 6, "mark": 15, "segment": 12, "verify": 48, "recall": 12, "negative": 15}
ROWS = [[{"x": x, "y": y} for x, y in PLACES[start : start + 4]] for start in (0, 4, 8)]
CREW = 8


def answer_to(task: Any, categories: list[int]) -> dict[str, Any]:
    """What a worker sends for a task, both as JSON has them."""
    view = task["view"]
    stage = view["stage"]
    answer: dict[str, Any]
    if stage == "spot":
        first = task["image"]["width"] % (len(categories) - len(ROWS) + 1)
        spots = [{"category": id, "at": row[0]} for id, row in zip(categories[first:], ROWS, strict=False)]
        answer = {"spots": [] if view["spotted"] else spots}
    elif stage == "mark":
        answer = {"fits": True, "points": next(row for row in ROWS if view["spotted"] in row)}
    elif stage == "segment":
        answer = {"result": {"kind": "outline", "parts": [[ring_around(**view["marked"])]]}}
    else:
        answer = {"verify": {"approve": True}, "recall": {"complete": True}}.get(stage, {"present": False})
    return {"assignment": task["assignment"], "answer": {"stage": stage, **answer}, "seconds": SECONDS[stage]}


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


@dataclass
class Site:
    project: Project
    connection: Any
    crew: list[Member] = field(default_factory=list)
    # Those that new images hold. They are rare ones, which the cap on positives lets through.
    categories: list[int] = field(default_factory=list)
    _before: list[Any] = field(default_factory=list)

    def __enter__(self) -> "Site":
        """Inside, all of Django uses this project's database."""
        self._before.append(connections["default"])
        connections["default"] = self.connection
        return self

    def __exit__(self, *_: object) -> None:
        connections["default"] = self._before.pop()

    def prepare(self) -> None:
        """Take on a crew of newcomers, who have no answers from an earlier run."""
        self.categories = list(self.project.categories.order_by("-number").values_list("id", flat=True)[:8])
        users = [User.objects.create(username=f"newcomer {secrets.token_hex(6)}") for _ in range(CREW)]
        self.crew = [join(self.project, user, Member.Role.WORKER) for user in users]
        self.close_work()

    def close_work(self) -> None:
        release(Assignment.objects.all())
        self.project.questions.filter(state__in=Question.UNSETTLED).update(state=Question.State.WITHDRAWN)
        unfinished = set(Sheet.Status) - {Sheet.Status.FINISHED}
        self.project.sheets.filter(status__in=unfinished).update(status=Sheet.Status.FINISHED)

    def add_images(self, count: int) -> None:
        """Rows only, as nobody here opens a photo. An image's width decides which categories it holds."""
        images = Image.objects.bulk_create(
            Image(
                dataset=self.project,
                name=f"{secrets.token_hex(8)}.png",
                file="unopened.png",
                width=WIDTH + number % 6,
                height=HEIGHT,
            )
            for number in range(count)
        )
        Sheet.objects.bulk_create(
            Sheet(replica=self.project.replica, image=image, shuffle=random()) for image in images
        )

    def answer(self, member: Member, stage: str, at_once: int = 1) -> int:
        """Get tasks and hand them in. Returns how many there were."""
        reply = exchange(self.project.pk, member.user_id, WorkRequest(stage=stage, want=at_once))
        if answers := [answer_to(task, self.categories) for task in msgspec.to_builtins(reply.tasks)]:
            request = msgspec.convert({"answers": answers, "want": 0}, WorkRequest)
            exchange(self.project.pk, member.user_id, request)
        return len(answers)

    def work(self, stage: str, most: int, at_once: int = 1) -> list[float]:
        """The crew answers in turn until it has done enough or nothing is left. Returns each one's time."""
        durations, idle = [], 0
        while most > 0 and idle < len(self.crew):
            self.crew.append(member := self.crew.pop(0))
            began = time.perf_counter()
            if answered := self.answer(member, stage, min(at_once, most)):
                durations.append(time.perf_counter() - began)
            most, idle = most - answered, 0 if answered else idle + 1
        return durations


def large_site(project: Project) -> Site:
    """Gives every worker the standings that a long project would have left them."""
    usual = {each.stage: each.tally for each in Standing.objects.order_by("-id")}
    standings = (
        Standing(member=member, stage=stage, tally=tally)
        for member in project.crew
        for stage, tally in usual.items()
    )
    Standing.objects.bulk_create(standings, ignore_conflicts=True)
    return Site(project, connections["default"])


@contextmanager
def small_site() -> Iterator[Site]:
    """In the same cluster but another database, so that its tables and indexes are small too."""
    execute("DROP DATABASE IF EXISTS small")
    execute("CREATE DATABASE small")
    with closing(connections["default"].copy()) as connection:
        connection.settings_dict["NAME"] = "small"
        site = Site(Project(), connection)
        with site:
            call_command("migrate", verbosity=0, skip_checks=True)
            site.project = create_project("small", rules="paper", simulated=True)
            terms = [Term(f"category {n}", definition="A thing.") for n in range(1, CATEGORIES + 1)]
            add_vocabulary(site.project, terms)
        yield site
