"""Telling a full disk, or a service that is away, from a bug. Waiting cures the first two."""

import errno
import sqlite3
from enum import Enum

from django.db import InterfaceError, OperationalError

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_AWAY = (errno.EIO, errno.EROFS, errno.ESTALE, errno.ENOTCONN)
SQLITE_AWAY = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY")
# PostgreSQL's classes of error for a lost connection, a lack of resources, a shutdown and a failed disk.
POSTGRES_AWAY = ("08", "53", "57P", "58")
POSTGRES_FULL = "53100"


class Outage(Enum):
    FULL = "The server's disk is full."
    DISK = "The server cannot use its disk, which may be full."
    STORAGE = "The server cannot reach its file storage."
    DATABASE = "The server cannot reach its database."


def outage_behind(error: BaseException | None) -> Outage | None:
    """What caused this error, or any error that led to it."""
    while error:
        if outage := _outage(error):
            return outage
        error = error.__cause__ or error.__context__
    return None


def _outage(error: BaseException) -> Outage | None:
    if isinstance(error, ConnectionError) and error.errno == errno.EIO:  # as crowdmask/s3.py raises it
        return Outage.STORAGE
    if isinstance(error, OSError) and error.errno in (*FULL, *DISK_AWAY):
        return Outage.FULL if error.errno in FULL else Outage.DISK
    if isinstance(error, OperationalError | InterfaceError):
        return _of_database(error.__cause__)
    return None


def _of_database(error: BaseException | None) -> Outage | None:
    if isinstance(error, sqlite3.Error):
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            return Outage.FULL
        if name.startswith("SQLITE_IOERR"):
            return Outage.DISK
        return Outage.DATABASE if name.startswith(SQLITE_AWAY) else None
    # With no code, the error is the client's: it has no connection.
    code = getattr(error, "pgcode", None)
    if code == POSTGRES_FULL:
        return Outage.FULL
    return Outage.DATABASE if not code or code.startswith(POSTGRES_AWAY) else None
