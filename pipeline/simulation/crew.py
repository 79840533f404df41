"""Simulated workers at work on a project."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random

from django.contrib.auth.models import User

from annotation.errors import InputError
from pipeline.engine.exchange import exchange
from pipeline.engine.messages import Task, WorkRequest
from pipeline.models import Assignment, Job, Member, Project
from pipeline.projects import join
from pipeline.simulation.crowds import Skill
from pipeline.simulation.truth import Scene
from pipeline.simulation.worker import Worker
from pipeline.tasks import catch_up

TASKS_AT_ONCE = 12


class Crew:
    def __init__(
        self, project: Project, scenes: Mapping[int, Scene], skills: Sequence[Skill], seed: int
    ) -> None:
        self.project, self.scenes = project, scenes
        self.random = Random(seed)
        self.answers = Counter[str]()
        self.seconds = defaultdict[str, float](float)
        vocabulary = list(project.categories.order_by("number").values_list("id", flat=True))
        self.workers = [
            Worker(self._hire(number).pk, skill, Random(f"{seed}:{number}"), seed, vocabulary, project.rules)
            for number, skill in enumerate(skills, 1)
        ]

    def _hire(self, number: int) -> User:
        """An account that nobody can sign in to. The colon keeps its name apart from any person's."""
        user, _ = User.objects.get_or_create(
            username=f"simulated:{number}", defaults={"is_active": False, "password": "!"}
        )
        join(self.project, user, Member.Role.WORKER)
        return user

    def turn(self, worker: Worker, stage: str | None = None, tasks: int = TASKS_AT_ONCE) -> int:
        """The worker takes some tasks and answers them. Returns how many."""
        given = exchange(self.project.pk, worker.user_id, WorkRequest(want=tasks, stage=stage)).tasks
        if given:
            answers = [
                worker.answer(task, scene) for task, scene in zip(given, self._look_at(given), strict=True)
            ]
            exchange(self.project.pk, worker.user_id, WorkRequest(answers=answers, want=0))
            for submission in answers:
                name = submission.answer.stage
                self.answers[name] += 1
                self.seconds[name] += submission.seconds
        return len(given)

    def _look_at(self, tasks: Sequence[Task]) -> list[Scene]:
        """Stands for opening each task's photo."""
        leases = Assignment.objects.filter(id__in=[task.assignment for task in tasks])
        images = dict(leases.values_list("id", "question__sheet__image"))
        return [self.scenes[images[task.assignment]] for task in tasks]

    def round(self) -> int:
        """Everybody takes a turn, in a random order, and then background work catches up."""
        answered = sum(self.turn(worker) for worker in self.random.sample(self.workers, len(self.workers)))
        catch_up(self.project)
        return answered

    def finish(self, after_round: Callable[[], object] = lambda: None) -> None:
        idle_rounds = 0
        while idle_rounds < 3:
            idle_rounds = 0 if self.round() else idle_rounds + 1
            after_round()
            if idle_rounds and self.project.jobs.filter(state=Job.State.RUNNING).exists():
                # A running server's Celery worker has taken the job.
                time.sleep(0.1)
                idle_rounds = 0
        idle = exchange(self.project.pk, self.workers[0].user_id, WorkRequest()).idle
        if not idle or idle.reason != "done":
            raise InputError(f"The simulated crowd could not finish. {idle.message if idle else ''}")
