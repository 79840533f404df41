"""The folder that holds one installation's data, and its secret key."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def prepare_home() -> Path:
    home = Path(os.environ.get("CROWDMASK_HOME") or "~/.crowdmask").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_file(path: Path) -> Path:
    # Opening a file that exists would, on closing it, drop the locks that SQLite holds on it.
    if not path.exists():
        path.touch(mode=0o600)
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Let one process in at a time. A process that dies lets go."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def secret_key(home: Path) -> str:
    """The installation's key, made on first use. Processes that start together get the same one."""
    path = home / "secret-key"
    with locked(private_file(path)):
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text().strip()


def replace_secret_key(home: Path, key: str) -> None:
    path = home / "secret-key"
    with locked(private_file(path)):
        path.write_text(key)
