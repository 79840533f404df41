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
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.errors import InputError
from pipeline.background.outages import outage_behind
from pipeline.background.scratch import clear_abandoned
from pipeline.models import Job, Project

Handler = Callable[[Job], dict[str, Any]]

log = logging.getLogger(__name__)
HANDLERS: dict[str, Handler] = {}
ROUTINE: set[str] = set()
HANDLER_MODULES = (
    "pipeline.agreement",
    "pipeline.amodal",
    "pipeline.erasing",
    "pipeline.background.figures",
    "pipeline.oversight",
    "pipeline.pay",
    "pipeline.report",
    "pipeline.sampling",
    "pipeline.projects",
    "pipeline.vocabulary.categories",
    "pipeline.gold.sources",
    "pipeline.quality.routing",
    "pipeline.quality.revocation",
    "pipeline.releases",
    "pipeline.releases.scoring",
    "pipeline.screening",
    "pipeline.files.transfers",
)
MOST_ATTEMPTS = 3
RETRY_AFTER = timedelta(seconds=20)
# A killed runner or an outage is seldom the job's fault, so these allow it more tries.
MOST_STARTS = 10
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=5), timedelta(minutes=10)
# A runner that has been silent for this long is taken for dead, and its job is started again.
PATIENCE = timedelta(seconds=30)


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


def run(job_id: UUID | str, *, wait_out: bool = True) -> None:
    """Without `wait_out` an outage fails the job, for a command whose user is waiting."""
    _load_handlers()
    clear_abandoned()
    job = _take(job_id)
    if job is None:
        return
    routine = job.kind in ROUTINE
    try:
        if job.attempts > MOST_STARTS and not routine:
            raise InputError("The server stopped each time that it tried this. It may be short of memory.")
        with _heartbeat(job):
            job.result, job.state = HANDLERS[job.kind](job), Job.State.DONE
    except Exception as error:
        _note_failure(job, error, wait_out)
    if routine and job.state == Job.State.DONE:
        job.delete()
    else:
        # A runner that was taken for dead must not undo what the next has done.
        ours = Q() if job.state == Job.State.DONE else Q(attempts=job.attempts)
        Job.objects.filter(ours, id=job.id).update(
            state=job.state, result=job.result, error=job.error, run_after=job.run_after
        )


def _note_failure(job: Job, error: Exception, wait_out: bool) -> None:
    """Bad input fails a job at once, a bug after a few tries, and an outage after half an hour."""
    routine, pause = job.kind in ROUTINE, RETRY_AFTER
    if outage := outage_behind(error):
        log.error("The job %s (%s) was stopped. %s %s", job.id, job.kind, outage.value, error)
        again = routine or (wait_out and job.attempts < MOST_STARTS)
        job.error = f"{outage.value} This will be tried again." if again else outage.value
        if not routine:
            # It may be this job that fills the disk.
            pause = min(FIRST_PAUSE * 2 ** (job.attempts - 1), LONGEST_PAUSE)
    elif isinstance(error, InputError):
        again, job.error = False, str(error)
    else:
        log.error("The job %s (%s) failed", job.id, job.kind, exc_info=error)
        again = routine or job.attempts < MOST_ATTEMPTS
        job.error = "" if again else "The server could not finish this. Its log has the cause."
    job.state, job.run_after = Job.State.DUE if again else Job.State.FAILED, timezone.now() + pause


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(PATIENCE.total_seconds() / 6):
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
    # A routine job is tried for ever, which would overflow the count.
    job.attempts, job.error = min(job.attempts + 1, MOST_STARTS + 1), ""
    Job.objects.filter(id=job.id).update(
        state=Job.State.RUNNING, attempts=job.attempts, error="", run_after=timezone.now() + PATIENCE
    )
    return job
