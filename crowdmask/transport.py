"""Celery's filesystem transport, made safe against its own race."""

from json import JSONDecodeError
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except JSONDecodeError as error:
            # The file was taken between its creation and its first byte. The next sweep sends the message
            # again.
            raise Empty from error


class Transport(filesystem.Transport):
    Channel = Channel
