"""Background work. A job is a row first, so a lost message or a dead broker only delays it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from importlib import import_module
from typing import Any
from uuid import UUID

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.errors import InputError
from pipeline.models import Job, Project

Handler = Callable[[Job], dict[str, Any]]

log = logging.getLogger(__name__)
HANDLERS: dict[str, Handler] = {}
ROUTINE: set[str] = set()
HANDLER_MODULES = (
    "pipeline.agreement",
    "pipeline.amodal",
    "pipeline.erasing",
    "pipeline.figures",
    "pipeline.oversight",
    "pipeline.pay",
    "pipeline.report",
    "pipeline.sampling",
    "pipeline.projects",
    "pipeline.categories",
    "pipeline.gold.sources",
    "pipeline.quality.routing",
    "pipeline.quality.revocation",
    "pipeline.releases",
    "pipeline.scoring",
    "pipeline.screening",
    "pipeline.transfers",
)
MOST_ATTEMPTS = 3
RETRY_AFTER = timedelta(seconds=20)
# A runner that has been silent for this long is taken for dead, and its job is started again.
PATIENCE = timedelta(seconds=60)


def handles(kind: str, *, routine: bool = False) -> Callable[[Handler], Handler]:
    """Register an idempotent handler.

    One run of a routine job serves all that are due, and leaves no record.
    """

    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = handler
        if routine:
            ROUTINE.add(kind)
        return handler

    return register


def _load_handlers() -> None:
    for module in HANDLER_MODULES:
        import_module(module)


def schedule(project: Project, kind: str, **arguments: Any) -> Job:
    """Record that work is due. The next sweep hands it to Celery."""
    return Job.objects.create(project_id=project.pk, kind=kind, arguments=arguments)


def due() -> QuerySet[Job]:
    return Job.objects.filter(state__in=[Job.State.DUE, Job.State.RUNNING], run_after__lte=timezone.now())


def next_jobs(project: Project | None = None) -> list[UUID]:
    """The jobs to start now, oldest first: one per project for each routine kind, unless one is under way."""
    _load_handlers()
    running = Job.objects.filter(state=Job.State.RUNNING, run_after__gt=timezone.now(), kind__in=ROUTINE)
    taken = set(running.values_list("project", "kind"))
    jobs = due().filter(project=project) if project else due()
    ids = []
    for id, project_id, kind in jobs.order_by("created_at").values_list("id", "project", "kind"):
        if (project_id, kind) not in taken:
            ids.append(id)
        if kind in ROUTINE:
            taken.add((project_id, kind))
    return ids


def run_due(project: Project | None = None) -> None:
    """Do all due work here and now, for when no Celery worker is running."""
    while ids := next_jobs(project):
        for id in ids:
            run(id)


def run(job_id: UUID | str) -> None:
    _load_handlers()
    job = _take(job_id)
    if job is None:
        return
    routine = job.kind in ROUTINE
    try:
        if job.attempts > MOST_ATTEMPTS and not routine:
            raise InputError("The server could not finish this. Its log has the cause.")
        with _heartbeat(job):
            job.result, job.state = HANDLERS[job.kind](job), Job.State.DONE
    except InputError as error:
        job.error, job.state = str(error), Job.State.FAILED
    except Exception:
        log.exception("The job %s (%s) failed and will be tried again", job.id, job.kind)
        job.state, job.run_after = Job.State.DUE, timezone.now() + RETRY_AFTER
    if routine and job.state == Job.State.DONE:
        job.delete()
    else:
        Job.objects.filter(id=job.id).update(
            state=job.state, result=job.result, error=job.error, run_after=job.run_after
        )


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(PATIENCE.total_seconds() / 4):
            with closing(connection), suppress(DatabaseError):
                Job.objects.filter(id=job.id, state=Job.State.RUNNING).update(
                    run_after=timezone.now() + PATIENCE
                )

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()


@transaction.atomic
def _take(job_id: UUID | str) -> Job | None:
    job = (
        due()
        .filter(id=job_id)
        .select_related("project")
        .select_for_update(of=("self",), skip_locked=True)
        .first()
    )
    if job is None:
        return None
    routine = job.kind in ROUTINE
    if routine:
        due().filter(project=job.project_id, kind=job.kind).exclude(id=job.id).delete()
    Job.objects.filter(id=job.id).update(
        state=Job.State.RUNNING, attempts=F("attempts") + 1, run_after=timezone.now() + PATIENCE
    )
    job.attempts += 1
    return job
