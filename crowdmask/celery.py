"""The Celery application: `celery --app crowdmask worker`."""

import os
import sys

from celery import Celery
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdmask.settings")

# Celery puts the current folder first on the path, where a user's own pipeline.py would be run as ours.
path = sys.path.copy()
app = Celery("crowdmask", include=["pipeline.tasks"])
sys.path[:] = path

app.config_from_object("django.conf:settings", namespace="CELERY")
# Without this, only the thread that made the application would find it.
app.set_default()
# Any receiver at all stops Celery from putting its own log format in place of ours.
setup_logging.connect(lambda **signal: None, weak=False)
