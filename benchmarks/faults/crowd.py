"""Simulated workers over HTTP, who resend what is not acknowledged, as the browser does."""

import io
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import IO
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from PIL import Image

from benchmarks.harness.large import add_scenes
from benchmarks.harness.services import wait_until
from frontend.people.accounts import create_token
from pipeline.engine.messages import Submission, Task, WorkReply, WorkRequest
from pipeline.models import Member, Project
from pipeline.projects import join
from pipeline.simulation.crowds import CAREFUL
from pipeline.simulation.truth import Scene
from pipeline.simulation.worker import Worker

WORKERS = 10
PAUSE_SECONDS = 0.4


class Crowd:
    def __init__(self, project: Project, port: int, seed: int) -> None:
        self.project, self.port, self.seed = project, port, seed
        # By the colour of their photos, which is all that a worker has to know them by.
        self.scenes: dict[object, Scene] = {}
        # Each assignment whose answer the server said it had saved, and the user who gave it.
        self.acknowledged: dict[UUID, int] = {}
        # The tokens of those whose answers are on their way, and of those who were last told "done".
        self.in_flight: set[str] = set()
        self.done: set[str] = set()
        # By status, or "dropped" where there was no reply.
        self.failures = Counter[str]()
        self.dismissed = False
        self.pause = PAUSE_SECONDS

    def add_image(self) -> None:
        for id, scene in add_scenes(self.project, (4,), self.seed * 100_000 + len(self.scenes)).items():
            with self.project.images.get(pk=id).file.open() as photo:
                self.scenes[_colour(photo)] = scene

    def start(self) -> None:
        vocabulary = list(self.project.categories.order_by("number").values_list("id", flat=True))
        threads, self.shifts = ThreadPoolExecutor(WORKERS), []
        for number in range(WORKERS):
            user = User.objects.create(username=f"worker {number}")
            join(self.project, user, Member.Role.WORKER)
            chance = Random(f"{self.seed}:{number}")
            worker = Worker(user.pk, CAREFUL, chance, self.seed, vocabulary, self.project.rules)
            self.shifts.append(threads.submit(self._work, worker, create_token(user, "faults")))

    def check(self) -> None:
        """Raise whatever has stopped a worker."""
        for shift in self.shifts:
            if shift.done():
                shift.result()

    def dismiss(self) -> None:
        self.dismissed = True
        for shift in self.shifts:
            shift.exception()

    def _work(self, worker: Worker, token: str) -> None:
        answers: list[Submission] = []
        while not self.dismissed:
            request = WorkRequest(answers=answers, want=worker.random.randint(1, 3))
            content = self._call(token, f"/api/projects/{self.project.pk}/work/", request)
            reply = msgspec.json.decode(content, type=WorkReply) if content else WorkReply([], [], None, [])
            self.acknowledged.update(dict.fromkeys(reply.saved, worker.user_id))
            (self.done.add if reply.idle and reply.idle.reason == "done" else self.done.discard)(token)
            answers = [worker.answer(task, seen) for task in reply.tasks if (seen := self._look(token, task))]
            time.sleep(worker.random.uniform(0, 2 * (self.pause if answers else PAUSE_SECONDS)))

    def _look(self, token: str, task: Task) -> Scene | None:
        if not (photo := self._call(token, task.image.url)):
            return None
        colour = _colour(io.BytesIO(photo))
        wait_until(lambda: colour in self.scenes, "the truth about a new photo")
        return self.scenes[colour]

    def _call(self, token: str, path: str, request: WorkRequest | None = None) -> bytes | None:
        """Repeats the request until the server takes it, or turns it down for good, which gives None."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = msgspec.json.encode(request) if request else None
        while not self.dismissed:
            try:
                with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
                    connection.request("POST" if body else "GET", path, body, headers)
                    if request and request.answers:
                        self.in_flight.add(token)
                    response = connection.getresponse()
                    content = response.read()
                if response.status == 200:
                    return content
                self.failures[str(response.status)] += 1
                if response.status in (400, 404, 409):
                    return None
            except (OSError, HTTPException):
                self.failures["dropped"] += 1
            finally:
                self.in_flight.discard(token)
            time.sleep(PAUSE_SECONDS)
        return None


def _colour(photo: IO[bytes]) -> object:
    return Image.open(photo).convert("RGB").getpixel((0, 0))
