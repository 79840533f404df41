"""Fixtures that run the real click-to-mask model. It reads the tests' photos, and needs no database."""

from contextlib import ExitStack

import pytest
from django.conf import settings as django_settings
from django.test import override_settings

from benchmarks.harness import services


class Model:
    def __init__(self):
        self.stack = ExitStack()
        self.server = None

    def start(self):
        # Pytest loads this plugin before Django is set up.
        from pipeline.assist.client import status

        if self.server and self.server.process.poll() is None:
            return
        self.server = self.stack.enter_context(services.model(services.environment_for(django_settings.HOME)))
        with override_settings(ASSIST_URLS=[self.server.url]):
            services.wait_until(lambda: status() == "ready", "the model", seconds=180)

    def kill(self):
        """The next test that needs the model has to wait for it to load again."""
        self.server.process.kill()
        self.server.process.wait()


@pytest.fixture(scope="session")
def shared_model():
    model = Model()
    with model.stack:
        yield model


@pytest.fixture
def model(shared_model, settings):
    """Loaded, and named in the settings, so that tasks offer it."""
    shared_model.start()
    # Where the model looks for photos.
    settings.MEDIA_ROOT = settings.HOME / "files"
    settings.ASSIST_URLS = [shared_model.server.url]
    return shared_model
