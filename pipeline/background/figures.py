"""Counts over a whole project. A small project is counted on the spot, and a large one in the background."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec
from django.utils import timezone
from django.utils.module_loading import import_string

from pipeline.background import jobs
from pipeline.models import Figure, Job, Project

T = TypeVar("T")

COUNT = "count"
SMALL_IMAGES, SMALL_QUESTIONS = 1000, 10_000
# So that a page left open takes at most a sixtieth of one core for each count.
REST_PER_WORK = 60
LEAST_REST = timedelta(seconds=10)
# How long a count may stay ordered before it is ordered again.
PATIENCE = timedelta(minutes=10)


@dataclass(frozen=True)
class Counted(Generic[T]):
    value: T
    # None if it was counted just now.
    at: datetime | None = None


def is_small(project: Project) -> bool:
    return not (project.sheets[SMALL_IMAGES:].exists() or project.questions.all()[SMALL_QUESTIONS:].exists())


def latest(project: Project, count: Callable[[Project], T]) -> Counted[T] | None:
    """The newest result of a module's function, or None while the first is being made.

    The function's return type must be one that msgspec can store.
    """
    if is_small(project):
        return Counted(count(project))
    figure, _ = Figure.objects.get_or_create(project=project, name=_name_of(count))
    now = timezone.now()
    due = Figure.objects.filter(pk=figure.pk, good_until__lte=now)
    if figure.good_until <= now and due.update(good_until=now + PATIENCE):
        jobs.schedule(project, COUNT, name=figure.name)
    if figure.counted_at is None:
        return None
    try:
        value = msgspec.convert(figure.value, get_type_hints(count)["return"], str_keys=True)
    except msgspec.ValidationError:
        # Another version of the function made it.
        figure.delete()
        return latest(project, count)
    return Counted(value, figure.counted_at)


def refresh(project: Project, count: Callable[[Project], T]) -> T:
    """Count now, however long it takes, and keep the result."""
    began, at = time.monotonic(), timezone.now()
    value = count(project)
    rest = max(timedelta(seconds=REST_PER_WORK * (time.monotonic() - began)), LEAST_REST)
    stored = {
        "value": msgspec.to_builtins(value, str_keys=True),
        "counted_at": at,
        "good_until": timezone.now() + rest,
    }
    Figure.objects.update_or_create(stored, project=project, name=_name_of(count))
    return value


def _name_of(count: Callable[[Project], object]) -> str:
    return f"{count.__module__}.{count.__name__}"


@jobs.handles(COUNT)
def _count(job: Job) -> dict[str, Any]:
    refresh(job.project, import_string(job.arguments["name"]))
    job.project.jobs.filter(kind=COUNT, state=Job.State.DONE).delete()
    return {}
