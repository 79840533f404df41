"""The Celery application: `celery --app crowdmask worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdmask.settings")

app = Celery("crowdmask", include=["pipeline.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Without this, only the thread that made the application would find it.
app.set_default()
