"""The parts of `serve` as commands of their own, for containers and for several machines."""

import os
import signal
import sys
from typing import Annotated, Any, Literal

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, Port, load_django, report, start

SHARED = ("DATABASE_URL", "REDIS_URL", "CROWDMASK_SECRET_KEY")
SHORTEST_KEY = 50
ALIVE_SECONDS = 10


def migrate(as_json: AsJson = False) -> None:
    """Create or update the database. `web`, `worker` and `beat` leave that to this command."""
    start()
    report({"migrated": True}, "The database is up to date.", as_json)


def setup_link(as_json: AsJson = False) -> None:
    """Print a link that works once, for creating the first lead."""
    start()
    from crowdmask.server.addresses import last_url
    from frontend.people import accounts

    path = accounts.setup_link()
    if path is None:
        raise InputError("There is a lead already. `crowdmask reset-password` lets them back in.")
    report({"link": last_url() + path}, last_url() + path, as_json)


def web(
    host: Annotated[str, typer.Option(help="An address that the proxy can reach.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Run the web server alone."""
    _join_the_others()
    from crowdmask.server.addresses import listen
    from crowdmask.server.web import serve_web

    serve_web(listen(host, port).detach())


def worker(
    queue: Annotated[Literal["quick", "slow"], typer.Argument(help="Routing is quick; exports are slow.")],
    threads: Annotated[int, typer.Option(min=1, help="Jobs to run at once.")] = 4,
) -> None:
    """Run a Celery worker alone. Each queue needs at least one."""
    _join_the_others()
    from celery.signals import worker_ready

    from crowdmask.server.worker import work

    @worker_ready.connect
    def keep_showing_life(sender: Any, **details: object) -> None:
        _show_life()
        sender.timer.call_repeatedly(ALIVE_SECONDS, _show_life)

    work([queue], threads)


def beat() -> None:
    """Run the clock that starts a sweep every few seconds. One is enough."""
    _join_the_others()
    from celery.signals import after_task_publish

    from crowdmask.server import worker

    # As a container's first process, it would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    after_task_publish.connect(_show_life)
    worker.beat()


def _join_the_others() -> None:
    """Left to its defaults, each process would quietly make a database, a queue and a key of its own."""
    if missing := [name for name in SHARED if not os.environ.get(name)]:
        raise InputError(f"Set {' and '.join(missing)}, to the same for every process.")
    if len(os.environ["CROWDMASK_SECRET_KEY"]) < SHORTEST_KEY:
        raise InputError(f"CROWDMASK_SECRET_KEY needs {SHORTEST_KEY} characters. Try `openssl rand -hex 32`.")
    load_django()


def _show_life(**details: object) -> None:
    """A health check reads this file's age."""
    from django.conf import settings

    (settings.HOME / "alive").touch()
