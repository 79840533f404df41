"""Leaving no files behind when work fails or is killed."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files.storage import default_storage

PREFIX = "scratch-"
# Time enough for a new folder to be locked.
LOCKING_SECONDS = 10
# Django's files for uploads have no lock. None that is in use stays untouched for this long.
UPLOAD_SECONDS = 6 * 3600


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder to work in. It is locked for as long as its process lives."""
    with (
        TemporaryDirectory(prefix=PREFIX, dir=settings.FILE_UPLOAD_TEMP_DIR) as name,
        Path(name, ".lock").open("w") as lock,
    ):
        # Some shared disks have no locks. Nothing is cleared there.
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        folder = Path(name, os.urandom(8).hex())
        folder.mkdir()
        yield folder


def clear_abandoned() -> None:
    """Delete what killed jobs and requests have left on this machine."""
    incoming = Path(str(settings.FILE_UPLOAD_TEMP_DIR))
    for folder in incoming.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if _age(folder) > LOCKING_SECONDS:
                with (folder / ".lock").open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
    for upload in incoming.glob("tmp*.upload*"):
        with suppress(OSError):
            if _age(upload) > UPLOAD_SECONDS:
                upload.unlink()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


@contextmanager
def deleted_on_error(*names: str) -> Iterator[None]:
    """For storing files under these names. The part of one that was written would keep a full disk full."""
    try:
        yield
    except OSError:
        for name in names:
            default_storage.delete(name)
        raise
