"""A signed-in lead, who opens pages."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from pipeline.models import Project

# As often as a live page asks.
POLL_SECONDS = 3


class Lead:
    def __init__(self, url: str, project: "Project") -> None:
        from django.conf import settings
        from django.contrib.auth.models import User
        from django.test import Client

        from pipeline.projects import join

        user, _ = User.objects.get_or_create(username="lead")
        join(project, user, "lead")
        client = Client()
        client.force_login(user)
        self.cookie = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
        self.address = urlsplit(url).netloc

    def get(self, path: str) -> tuple[int, str, float]:
        began = time.perf_counter()
        connection = HTTPConnection(self.address)
        connection.request("GET", path, headers={"Cookie": self.cookie})
        reply = connection.getresponse()
        body = reply.read()
        connection.close()
        return reply.status, body.decode(errors="replace"), time.perf_counter() - began

    @contextmanager
    def watching(self, path: str) -> Iterator[None]:
        closed = threading.Event()

        def poll() -> None:
            self.get(path)
            while not closed.wait(POLL_SECONDS):
                self.get(path)

        threading.Thread(target=poll, daemon=True).start()
        yield
        closed.set()
