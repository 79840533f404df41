"""The model's side of HTTP. Only Crowdmask's other processes may call it."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec
from django.conf import settings
from django.utils.crypto import constant_time_compare

from pipeline.assist.assistant import Assistant
from pipeline.assist.client import authorization
from pipeline.assist.messages import Inquiry, ModelDownError, NotYetError, Prompt


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    assistant: Assistant


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        status, content = self._reply()
        body = msgspec.json.encode(content)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _reply(self) -> tuple[HTTPStatus, object]:
        if not constant_time_compare(self.headers.get("Authorization", ""), authorization()):
            return HTTPStatus.FORBIDDEN, None
        body, assistant = self.rfile.read(int(self.headers["Content-Length"])), self.server.assistant
        try:
            match self.path:
                case "/masks":
                    return HTTPStatus.OK, assistant.answer(msgspec.json.decode(body, type=Inquiry))
                case "/expect":
                    assistant.expect(msgspec.json.decode(body, type=list[Prompt]))
        except NotYetError:
            return HTTPStatus.ACCEPTED, None
        except ModelDownError:
            return HTTPStatus.SERVICE_UNAVAILABLE, None
        return HTTPStatus.OK, assistant.status

    def handle(self) -> None:
        # The caller does not wait for a slow answer.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve_model(host: str, port: int, on_listening: Callable[[str], None]) -> None:
    """Serve until the process is ended. The model loads meanwhile."""
    # PyTorch then asks Linux for huge pages. Without them, a quarter of a click goes on page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    with Server((host, port), Handler) as server:
        server.assistant = Assistant(settings.ASSIST_MODEL, settings.ASSIST_CACHE)
        threading.Thread(target=server.assistant.run, daemon=True).start()
        on_listening(f"http://{host}:{server.server_port}")
        server.serve_forever()
