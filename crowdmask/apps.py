from importlib import import_module

from django.apps import AppConfig


class CrowdmaskConfig(AppConfig):
    name = "crowdmask"

    def ready(self) -> None:
        # Shared tasks bind to this Celery application. Loading it here keeps it out of `crowdmask --help`.
        import_module("crowdmask.celery")
