"""What each product in the comparison must do, and how its processes are timed."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psutil
import psycopg2
import requests

from benchmarks.harness.load import Timings
from benchmarks.harness.services import wait_until


class Api(requests.Session):
    """One user's requests to a server on loopback. A refusal is an error."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, self.trust_env = url, False

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self.request(method, self.url + path, allow_redirects=False, timeout=600, **options)
        if not reply.ok:
            raise RuntimeError(f"{method} {path} failed: {reply.status_code} {reply.text[:500]}")
        return reply


class Side(ABC):
    # The server, its database and whatever else it needs.
    processes: list[psutil.Process]

    def __init__(self, url: str, database: str) -> None:
        self.url, self.database = url, database

    @abstractmethod
    def open_tasks(self, tasks: int, workers: int) -> None:
        """Make a project and its workers, and let them work until the server is warm."""

    @abstractmethod
    def work(self, seconds: float) -> Timings:
        """Have every worker answer without pause."""

    @abstractmethod
    def lost(self) -> int:
        """How many acknowledged polygons are not stored whole."""

    @abstractmethod
    def prepare_import(self, images: int) -> None:
        """Make an empty project, and write the sample polygons in the product's own format."""

    @abstractmethod
    def import_polygons(self) -> None:
        """Upload them, and return when they are stored."""

    @abstractmethod
    def export_polygons(self) -> bytes:
        """Download them as a zip of COCO, without photos."""

    def tidy_database(self) -> None:
        """Do now what PostgreSQL would otherwise do by itself, in the middle of a measurement."""
        with closing(psycopg2.connect(self.database)) as connection:
            connection.autocommit = True
            for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
                connection.cursor().execute(statement)

    def cpu_seconds(self) -> float:
        total = 0.0
        for top in self.processes:
            for process in (top, *top.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    used = process.cpu_times()
                    total += used.user + used.system + used.children_user + used.children_system
        return total

    def settle(self) -> None:
        """Wait for background work to end, so that it does not slow the other side's turn."""

        def is_idle() -> bool:
            before = self.cpu_seconds()
            time.sleep(0.3)
            return self.cpu_seconds() - before < 0.03

        wait_until(is_idle, "background work to end")


@contextmanager
def new_processes() -> Iterator[list[psutil.Process]]:
    """The list is filled, when the block ends, with the processes that it started."""
    before = psutil.Process().children()
    started: list[psutil.Process] = []
    yield started
    started += [each for each in psutil.Process().children() if each not in before]
