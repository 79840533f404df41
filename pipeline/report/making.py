"""Making a project's report, at once or as a job. The last finished job keeps it for the page."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.export.snapshot import take_snapshot
from annotation.progress import unwatched
from pipeline.background import jobs
from pipeline.background.reporting import OnStep, reporter
from pipeline.models import Job, Project
from pipeline.report.counting import ReportCounts
from pipeline.report.values import Report

REPORT = "report"


class Kept(NamedTuple):
    report: Report
    # The moment that it shows.
    at: datetime


def make(project: Project, progress: OnStep = unwatched) -> Report:
    with take_snapshot(project) as snapshot:
        counts = ReportCounts(snapshot, project.seed)
        for done, sheet in enumerate(snapshot.sheets(scenes=True), 1):
            counts.add(sheet)
            progress("Counting", done, snapshot.image_count)
    return counts.finish(progress)


def start(project: Project) -> Job:
    """One at a time: a report that is under way serves whoever asks."""
    return _jobs(project).filter(state__in=Job.UNDER_WAY).first() or jobs.schedule(project, REPORT)


def latest(project: Project) -> Kept | None:
    result = _jobs(project).filter(state=Job.State.DONE).values_list("result", flat=True).first()
    return msgspec.convert([result["report"], result["at"]], Kept) if result else None


def unfinished(project: Project) -> Job | None:
    """The newest job, if it is under way or has failed."""
    job = _jobs(project).defer("result").first()
    return job if job and job.state != Job.State.DONE else None


def _jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=REPORT).order_by("-created_at")


@jobs.handles(REPORT)
def _make(job: Job) -> dict[str, Any]:
    at = timezone.now()
    result: dict[str, Any] = msgspec.to_builtins({"at": at, "report": make(job.project, reporter(job))})
    # Together, so that the page is never left with no report.
    with transaction.atomic():
        Job.objects.filter(pk=job.pk).update(state=Job.State.DONE, result=result)
        _jobs(job.project).filter(created_at__lt=job.created_at).exclude(state__in=Job.UNDER_WAY).delete()
    return result
