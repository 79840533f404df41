"""Celery's entry points. They take ids, and all are safe to run twice."""

import logging

from celery import shared_task

from pipeline.agreement.measuring import measure_when_over
from pipeline.assist.ahead import encode_ahead
from pipeline.background import jobs
from pipeline.background.queues import SLOW, has_messages, queue_of, send_job
from pipeline.engine.blinding import waive_where_needed
from pipeline.engine.leases import expire_leases
from pipeline.engine.redeciding import unstick
from pipeline.models import Job, Project, Question
from pipeline.pay.ledger import post_answers
from pipeline.pay.rewards import check_rewards_if_due
from pipeline.quality.routing import route_if_due

log = logging.getLogger(__name__)


@shared_task
def sweep() -> None:
    """Beat sends this every few seconds, which is what makes lost messages harmless."""
    expire_leases()
    for project in Project.objects.all():
        try:
            route_if_due(project)
            post_answers(project)
            if project.questions.filter(state=Question.State.OPEN).exists():
                unstick(project)
                waive_where_needed(project)
            measure_when_over(project)
            check_rewards_if_due(project)
        except Exception:
            log.exception("Could not tend the project %s", project.pk)
    _send_jobs()
    encode_ahead()


def _send_jobs() -> None:
    ids = jobs.next_jobs()
    if not ids:
        return
    # While the slow workers are busy, each sweep would add the same messages to their queue again.
    backed_up = has_messages(SLOW)
    for id, kind in Job.objects.filter(id__in=ids).order_by("created_at").values_list("id", "kind"):
        if not (queue_of(kind) == SLOW and backed_up):
            send_job(id, kind)


@shared_task
def run_job(job_id: str) -> None:
    jobs.run(job_id)


def catch_up(project: Project) -> None:
    """What Celery would do for this project, done here and now."""
    expire_leases()
    route_if_due(project)
    post_answers(project)
    jobs.run_due(project)
    unstick(project)
    waive_where_needed(project)
    measure_when_over(project)
    jobs.run_due(project)
