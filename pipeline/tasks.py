"""Celery's entry points. They take ids, and all are safe to run twice."""

import logging

from celery import shared_task

from pipeline import jobs
from pipeline.engine.leases import expire_leases
from pipeline.engine.review import unstick
from pipeline.models import Project

log = logging.getLogger(__name__)


@shared_task
def sweep() -> None:
    """Beat sends this every few seconds, which is what makes lost messages harmless."""
    expire_leases()
    for job_id in jobs.next_jobs():
        # If every worker is busy the next sweep sends it again, so old messages need not pile up.
        run_job.apply_async((str(job_id),), expires=60)
    for project in Project.objects.filter(paused=False):
        try:
            unstick(project)
        except Exception:
            log.exception("Could not tend the project %s", project.pk)


@shared_task
def run_job(job_id: str) -> None:
    jobs.run(job_id)


def catch_up(project: Project) -> None:
    """What Celery would do for this project, done here and now."""
    expire_leases()
    unstick(project)
    jobs.run_due(project)
