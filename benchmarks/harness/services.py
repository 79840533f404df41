"""Throwaway PostgreSQL, Redis and Crowdmask servers on loopback, for benchmarks and tests."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

CROWDMASK = [Path(sys.executable).with_name("crowdmask")]
POSTGRES_READY, REDIS_READY = "ready to accept connections", "Ready to accept connections"
# Package managers keep PostgreSQL's server programs off the PATH.
POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_postgres() -> Path | None:
    """The folder of PostgreSQL's server programs."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    return max(
        (path.parent for glob in POSTGRES_FOLDERS for path in Path("/").glob(f"{glob}/initdb")), default=None
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)


@contextmanager
def running(command: list[Any], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            # To PostgreSQL this means "now"; SIGTERM would have it wait for its clients.
            process.send_signal(signal.SIGINT)


@contextmanager
def service(command: list[Any], log: Path, ready: str, **options: Any) -> Iterator[None]:
    """Run a server, waiting until its log says that it is ready."""
    with log.open("w") as output, running(command, stdout=output, stderr=output, **options) as process:
        wait_until(lambda: ready in log.read_text() or process.poll() is not None, str(command[0]))
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
        yield


@contextmanager
def postgres(kept: Path | None = None, **settings: str) -> Iterator[str]:
    """Yields the URL of an empty database, or of the one that an earlier run left in the folder `kept`."""
    with TemporaryDirectory(prefix="crowdmask-postgres-") as name:
        folder = kept or Path(name)
        url, command, options = prepare_postgres(folder, **settings)
        with service(command, folder / "log", POSTGRES_READY, **options):
            yield url


def prepare_postgres(folder: Path, **settings: str) -> tuple[str, list[Any], dict[str, Any]]:
    """The URL of a database in this folder, the command that serves it, and that command's Popen options."""
    programs = find_postgres()
    if programs is None:
        raise FileNotFoundError("PostgreSQL is not installed. `make tools` installs it.")
    port = int(settings.get("port") or free_port())
    options: dict[str, Any] = {"cwd": folder, "env": os.environ | {"LC_ALL": "C"}}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
    if not (folder / "data").exists():
        _make_cluster(programs, folder, options)
    password = (folder / "password").read_text()
    settings |= {"port": str(port), "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
    command = [programs / "postgres", "-D", "data", *(f"--{key}={value}" for key, value in settings.items())]
    return f"postgres://postgres:{password}@127.0.0.1:{port}/postgres", command, options


def _make_cluster(programs: Path, folder: Path, options: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    (folder / "password").write_text(secrets.token_hex(16))
    if "user" in options:
        for path in (folder, folder / "password"):
            shutil.chown(path, "postgres", "postgres")
    initdb = "-D data -U postgres --pwfile password --auth scram-sha-256 --no-sync -E UTF8 --locale C"
    subprocess.run([programs / "initdb", *initdb.split()], stdout=subprocess.DEVNULL, check=True, **options)


@contextmanager
def redis(port: int | None = None) -> Iterator[str]:
    """Yields the URL of an empty Redis."""
    port = port or free_port()
    with (
        TemporaryDirectory(prefix="crowdmask-redis-") as folder,
        service(redis_command(port, folder), Path(folder) / "log", REDIS_READY),
    ):
        yield f"redis://127.0.0.1:{port}/0"


def redis_command(port: int, folder: Path | str) -> list[Any]:
    """It saves nothing, so it always starts empty."""
    return ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]


def environment_for(home: Path, **variables: str) -> dict[str, str]:
    """This process's environment, less whatever points at somebody's real data."""
    ours = ("CROWDMASK_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
    others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return others | {"CROWDMASK_HOME": str(home), "CROWDMASK_ASSIST": "off"} | variables


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    url: str
    setup_link: str | None


@contextmanager
def crowdmask(environment: Mapping[str, str], *arguments: str, **options: Any) -> Iterator[Server]:
    """Run `crowdmask serve` on a free port."""
    command = [*CROWDMASK, "serve", "--port", "0", "--json", *arguments]
    with running(command, env=environment, stdout=subprocess.PIPE, **options) as process:
        announced = _announcement(process)
        yield Server(process, announced["url"], announced["setup_link"])


@contextmanager
def model(environment: Mapping[str, str]) -> Iterator[Server]:
    """Run `crowdmask assist` on a free port. The model has yet to load."""
    command = [*CROWDMASK, "assist", "--port", "0", "--json"]
    with running(command, env=environment, stdout=subprocess.PIPE) as process:
        yield Server(process, _announcement(process)["url"], None)


def _announcement(process: "subprocess.Popen[bytes]") -> dict[str, Any]:
    assert process.stdout
    announced: dict[str, Any] = json.loads(process.stdout.readline() or "{}")
    if "url" not in announced:
        raise RuntimeError(f"The server did not start: {announced}")
    return announced
