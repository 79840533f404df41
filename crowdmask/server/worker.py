"""The Celery worker's process, with beat in a thread of its own."""

import threading
import warnings
from importlib import import_module

import django
from celery.beat import Service
from celery.exceptions import SecurityWarning

from crowdmask.celery import app
from crowdmask.server.children import stop_with_parent

# Enough that sweeps go on during a long import and a long export.
THREADS = 4

if __name__ == "__main__":
    stop_with_parent()
    # Celery warns about root because of pickle, which this worker refuses.
    warnings.simplefilter("ignore", SecurityWarning)
    django.setup()
    import_module("pipeline.tasks")
    threading.Thread(target=Service(app, scheduler_cls=app.conf.beat_scheduler).start, daemon=True).start()
    options = f"--pool threads --concurrency {THREADS} --without-mingle --without-gossip --without-heartbeat"
    app.start(["--quiet", "--skip-checks", "worker", *options.split()])
