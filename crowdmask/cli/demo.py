import os
import signal
import sys
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, report, start

HOST = "127.0.0.1"
# Not the port of `serve`, which may be started while the demo runs.
USUAL_PORT = 8001
PORT_HELP = f"The port to listen on. By default {USUAL_PORT}, or any free one if that is taken."


def demo(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help=PORT_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Try a sample project beside a simulated crowd. Nothing is kept, and your own data is not touched."""
    # Leave by an exception, so that the folder is removed.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    with TemporaryDirectory(prefix="crowdmask-demo-") as home:
        for name in list(os.environ):
            if name.startswith("CROWDMASK_") or name in ("DATABASE_URL", "REDIS_URL"):
                del os.environ[name]
        # Browsers share cookies between the ports of a host, so a real server's name would sign its user out.
        os.environ.update(CROWDMASK_HOME=home, CROWDMASK_SESSION_COOKIE="crowdmask_demo_session")
        typer.echo("Preparing the demo…", err=True)
        start()
        _serve(port, home, as_json)


def _serve(port: int | None, home: str, as_json: bool) -> None:
    from django.contrib.auth.models import User

    from crowdmask import server
    from frontend.accounts import sign_in_link
    from frontend.models import FirstLead
    from pipeline.demo.project import open_demo

    lead, worker = User.objects.create_user("Demo lead"), User.objects.create_user("Demo worker")
    FirstLead.objects.create(user=lead)
    crowd = open_demo(lead, worker)

    def announce(url: str) -> None:
        # Each host name has cookies of its own, so both can be open at once.
        lead_link = url + sign_in_link(lead)
        worker_link = url.replace(HOST, "localhost") + sign_in_link(worker)
        lines = [
            "The demo is running. Open either link, or both:",
            "",
            f"  Annotate as a worker:  {worker_link}",
            f"  Watch as the lead:     {lead_link}",
            "",
            "The other workers are simulated. They vote on what you do within seconds.",
            "Press Ctrl+C to stop. Everything in the demo is then deleted.",
        ]
        links = {"lead_link": lead_link, "worker_link": worker_link}
        report({"url": url, **links, "project": crowd.project.pk, "home": home}, "\n".join(lines), as_json)

    with crowd.at_work():
        server.serve(HOST, _default_port() if port is None else port, announce)


def _default_port() -> int:
    from crowdmask.server.addresses import listen

    try:
        listen(HOST, USUAL_PORT).close()
    except InputError:
        return 0
    return USUAL_PORT
