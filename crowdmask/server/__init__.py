"""Run the web server, the Celery workers and the model together, as `crowdmask serve` does."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.db import connections

from crowdmask.server.addresses import answers, is_loopback, listen, remember_url, url_of
from crowdmask.server.children import Child, OptionalChild
from pipeline.background.queues import QUEUES

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve(host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` is given the server's address once it answers."""
    with ExitStack() as cleanup:
        stopping: list[int] = []
        for number in STOP_SIGNALS:
            previous = signal.signal(number, lambda number, frame: stopping.append(number))
            cleanup.callback(signal.signal, number, previous)

        listener = cleanup.enter_context(listen(host, port))
        url = settings.PUBLIC_URL or url_of(listener)
        environment = dict(os.environ)
        if not is_loopback(listener):
            environment["CROWDMASK_URL"] = url
            if not settings.PUBLIC_URL:
                # Colleagues use whichever of this machine's names and addresses their network knows.
                environment.setdefault("CROWDMASK_HOSTS", "*")

        children = [
            *_model(environment),
            Child("web server", "crowdmask.server.web", environment, listener.fileno()),
            *(
                Child(f"{queue} Celery worker", "crowdmask.server.worker", environment, arguments=[queue])
                for queue in QUEUES
            ),
        ]
        cleanup.callback(_stop, children)
        ready = False
        while not stopping:
            for child in children:
                child.keep_running()
            if not ready and (ready := answers(listener, url)):
                for child in children:
                    child.never_give_up = not isinstance(child, OptionalChild)
                remember_url(url)
                on_ready(url)
                connections.close_all()
            time.sleep(0.2)


def _model(environment: dict[str, str]) -> list[Child]:
    """Start the click-to-mask model, if it is ours to start, and put its address in the environment."""
    from pipeline.assist.client import is_installed

    if not settings.ASSIST or settings.ASSIST_URLS or not is_installed():
        return []
    # The child binds the port itself. Were it held open here, calls to a dead model would hang.
    with listen("127.0.0.1", 0) as free:
        environment["CROWDMASK_ASSIST_URL"] = f"http://127.0.0.1:{free.getsockname()[1]}"
    return [OptionalChild("click-to-mask model", "crowdmask.server.assist", environment)]


def _stop(children: list[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.wait()
