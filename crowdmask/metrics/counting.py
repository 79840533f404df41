"""Count requests in memory, and add them to the database's totals every few seconds."""

import threading
from contextlib import closing

from django.db import Error, connection, transaction

from crowdmask.models import RequestCount

BOUNDS = ("0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "10.0", "+Inf")
SAVE_SECONDS = 2
TABLE = RequestCount._meta.db_table
ADD = f"""
    INSERT INTO {TABLE} (route, status, within, requests, seconds) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (route, status, within) DO UPDATE
    SET requests = {TABLE}.requests + excluded.requests, seconds = {TABLE}.seconds + excluded.seconds
"""

Key = tuple[str, int, str]

_lock = threading.Lock()
_unsaved: dict[Key, tuple[int, float]] = {}


def count_request(route: str, status: int, seconds: float) -> None:
    _add((route, status, next(bound for bound in BOUNDS if seconds <= float(bound))), 1, seconds)


def _add(key: Key, requests: int, seconds: float) -> None:
    with _lock:
        if not _unsaved:
            timer = threading.Timer(SAVE_SECONDS, _save)
            timer.daemon = True
            timer.start()
        before = _unsaved.get(key, (0, 0.0))
        _unsaved[key] = before[0] + requests, before[1] + seconds


def _save() -> None:
    with _lock:
        # In one order, so that two processes cannot deadlock.
        counts = sorted(_unsaved.items())
        _unsaved.clear()
    try:
        with closing(connection), transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(ADD, [(*key, *sums) for key, sums in counts])
    except Error:
        for key, sums in counts:
            _add(key, *sums)
