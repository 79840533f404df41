"""Notice that PostgreSQL has hung up, before a request relies on the connection."""

import select

from django.db import connection


def close_if_dropped(**signal: object) -> None:
    """An idle connection has nothing to read but a goodbye. Unlike Django's check, this sends nothing."""
    if connection.vendor != "postgresql" or connection.connection is None or connection.in_atomic_block:
        return
    if connection.connection.closed or _is_readable(connection.connection.fileno()):
        connection.close()


def _is_readable(descriptor: int) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(0))
