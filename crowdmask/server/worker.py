"""A Celery worker for the queues named, and beat. Under `serve`, beat is a thread of the quick worker."""

import sys
import threading
import warnings
from collections.abc import Sequence
from importlib import import_module

import django
from celery.beat import Service
from celery.exceptions import SecurityWarning

from crowdmask.celery import app
from crowdmask.server.children import stop_with_parent
from pipeline.background.queues import QUEUES, QUICK

THREADS = 4


def work(queues: Sequence[str], threads: int = THREADS) -> None:
    # Celery warns about root because of pickle, which this worker refuses.
    warnings.simplefilter("ignore", SecurityWarning)
    options = f"--pool threads --concurrency {threads} --without-mingle --without-gossip --without-heartbeat"
    app.start(["--quiet", "--skip-checks", "worker", "--queues", ",".join(queues), *options.split()])


def beat() -> None:
    Service(app, scheduler_cls=app.conf.beat_scheduler).start()


if __name__ == "__main__":
    stop_with_parent()
    django.setup()
    import_module("pipeline.tasks")
    queues = sys.argv[1:] or QUEUES
    if QUICK in queues:
        threading.Thread(target=beat, daemon=True).start()
    work(queues)
