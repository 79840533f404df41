"""A throwaway production set-up that this process shares with the server under test."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import services
from crowdmask.cli.common import start

# What docs/deployment.md advises for a project of LVIS's size.
FOR_LVIS = {
    "shared_buffers": "4GB",
    "work_mem": "64MB",
    "maintenance_work_mem": "1GB",
    "max_wal_size": "8GB",
    "random_page_cost": "1.1",
    "jit": "off",
}


@contextmanager
def production(kept: Path | None = None, **settings: str) -> Iterator[dict[str, str]]:
    """Set Django up on PostgreSQL and Redis, and yield the environment for a server.

    The data goes in the folder `kept`, if one is named, where a later run finds it.
    """
    with ExitStack() as stack:
        home = kept / "home" if kept else Path(stack.enter_context(TemporaryDirectory()))
        database = stack.enter_context(services.postgres(kept and kept / "postgres", **settings))
        redis = stack.enter_context(services.redis())
        environment = services.environment_for(home, DATABASE_URL=database, REDIS_URL=redis)
        os.environ.clear()
        os.environ.update(environment)
        start()
        yield environment


def execute(statement: str) -> Any:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None
