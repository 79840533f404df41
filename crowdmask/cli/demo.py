import os
import signal
import sys
from contextlib import ExitStack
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
    """Try sample projects beside a simulated crowd. Nothing is kept, and your own data is not touched."""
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
    from frontend.models import FirstLead
    from frontend.people.accounts import sign_in_link
    from pipeline.demo.project import open_demo

    lead, worker = User.objects.create_user("Demo lead"), User.objects.create_user("Demo worker")
    FirstLead.objects.create(user=lead)
    crowds = open_demo(lead, worker)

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
            "It has a project for each workflow: instance masks, amodal scenes and salient objects.",
            "The other workers are simulated. They vote on what you do within seconds.",
            "Press Ctrl+C to stop. Everything in the demo is then deleted.",
        ]
        links = {"lead_link": lead_link, "worker_link": worker_link}
        projects = {crowd.project.workflow: crowd.project.pk for crowd in crowds}
        report({"url": url, **links, "projects": projects, "home": home}, "\n".join(lines), as_json)

    with ExitStack() as working:
        for crowd in crowds:
            working.enter_context(crowd.at_work())
        server.serve(HOST, _default_port() if port is None else port, announce)


def _default_port() -> int:
    from crowdmask.server.addresses import listen

    try:
        listen(HOST, USUAL_PORT).close()
    except InputError:
        return 0
    return USUAL_PORT
