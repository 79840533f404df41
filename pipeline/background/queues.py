"""Celery's two queues. Each has workers of its own, so the crowd never waits for a lead's long job."""

from uuid import UUID

from celery import current_app

QUICK, SLOW = QUEUES = ("quick", "slow")
# The jobs that decide who is given which task. The sweep shares their queue.
QUICK_KINDS = ("route", "sample", "top_up", "apply_rules")


def queue_of(kind: str) -> str:
    return QUICK if kind in QUICK_KINDS else SLOW


def send_job(id: UUID, kind: str) -> None:
    current_app.send_task("pipeline.tasks.run_job", (str(id),), queue=queue_of(kind), expires=60)


def has_messages(queue: str) -> bool:
    with current_app.producer_or_acquire() as producer:
        return bool(producer.channel.queue_declare(queue=queue).message_count)
