from importlib import import_module

from django.apps import AppConfig
from django.core.signals import request_started

from crowdmask.connections import close_if_dropped


class CrowdmaskConfig(AppConfig):
    name = "crowdmask"

    def ready(self) -> None:
        # Shared tasks bind to this Celery application. Loading it here keeps it out of `crowdmask --help`.
        import_module("crowdmask.celery")
        request_started.connect(close_if_dropped)
