"""The web server's process: gunicorn, on the socket whose descriptor it is given."""

import gc
import os
import socket
import struct
import sys
from typing import Any

from django.urls import reverse
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers import gthread

from crowdmask.server.children import stop_with_parent
from crowdmask.wsgi import application

# More threads than this only fight over the interpreter lock.
THREADS = 4
# Each thread keeps a database connection, and PostgreSQL allows 100 by default.
MOST_PROCESSES = 16
STALL_SECONDS = 60


class SharedLog(Logger):
    """Gunicorn's messages go the way of all others: in the chosen format, and without secrets."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class WebServer(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.descriptor}",
            "worker_class": "gthread",
            "workers": os.environ.get("WEB_CONCURRENCY") or min((os.cpu_count() or 1) + 1, MOST_PROCESSES),
            "threads": THREADS,
            "keepalive": 30,
            "preload_app": True,
            "graceful_timeout": 3,
            "control_socket_disable": True,
            "loglevel": "warning",
            "logger_class": SharedLog,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Import every view once, before the processes fork.
        reverse("health")
        # Or every full collection would walk all of these modules, and stall a request.
        gc.freeze()
        return application


def drop_stalled_clients(descriptor: int) -> None:
    """A laptop closed in mid-upload would hold a thread for ever. Connections inherit these limits."""
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALL_SECONDS, 0))


def serve_web(descriptor: int) -> None:
    # Browsers open connections ahead of need. These should wait in the poller, not each in a thread.
    gthread.DEFAULT_WORKER_DATA_TIMEOUT = 0.01  # type: ignore[misc]
    drop_stalled_clients(descriptor)
    WebServer(descriptor).run()


if __name__ == "__main__":
    stop_with_parent()
    serve_web(int(sys.argv[1]))
