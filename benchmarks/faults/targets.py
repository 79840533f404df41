"""The processes that the faults benchmark starts, kills and starts again, as a supervisor would."""

import os
import secrets
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.harness import services

# These keep the ledger up to date, and those run exports.
SWEEPING, EXPORTING = ("redis", "celery_quick", "celery_beat"), ("celery_slow", "embedded")


class Target:
    def __init__(
        self, stack: ExitStack, command: list[Any], log: Path, ready: str = "", **options: Any
    ) -> None:
        self.command, self.log, self.ready, self.options = command, log, ready, options
        self.log.touch()
        stack.callback(self._stop)
        self.start()

    def start(self) -> None:
        before = self.log.stat().st_size
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self.options,
            )
        services.wait_until(lambda: self.ready.encode() in self.log.read_bytes()[before:], self.log.stem)

    def kill(self, await_moment: Callable[[], object] = lambda: None) -> None:
        """SIGKILL the process and all that it has started."""
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.log.stem} stopped by itself:\n{self.log.read_text()[-3000:]}")
        root = psutil.Process(self.process.pid)
        # Listing them takes longer than a request does.
        family = root.children(recursive=True)
        await_moment()
        root.suspend()
        _kill(family)
        _kill([*root.children(recursive=True), root])
        self.process.wait()

    def _stop(self) -> None:
        # PostgreSQL frees its shared memory only if it is asked to stop.
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            self.kill()


class ForgetfulPostgres(Target):
    """With `synchronous_commit` off, one process writes commits down later. Here it falls behind."""

    def kill(self, await_moment: Callable[[], object] = lambda: None) -> None:
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "walwriter" in " ".join(child.cmdline()):
                    child.suspend()
        time.sleep(3)
        super().kill(await_moment)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def production(stack: ExitStack, folder: Path, port: int, unsafe_commits: bool) -> dict[str, Target]:
    cluster = Path(stack.enter_context(TemporaryDirectory(prefix="crowdmask-postgres-")))
    database, command, options = services.prepare_postgres(
        cluster, fsync="on", synchronous_commit="off" if unsafe_commits else "on"
    )
    kind = ForgetfulPostgres if unsafe_commits else Target
    postgres = kind(stack, command, folder / "postgres.log", services.POSTGRES_READY, **options)
    redis_port = services.free_port()
    redis = Target(
        stack, services.redis_command(redis_port, folder), folder / "redis.log", services.REDIS_READY
    )
    _set_up(
        folder,
        DATABASE_URL=database,
        REDIS_URL=f"redis://127.0.0.1:{redis_port}/0",
        CROWDMASK_SECRET_KEY=secrets.token_hex(32),
    )
    commands = {
        "web": f"web --port {port}",
        "celery_quick": "worker quick",
        "celery_slow": "worker slow",
        "celery_beat": "beat",
    }
    return {"redis": redis, "postgres": postgres} | {
        name: Target(stack, [*services.CROWDMASK, *command.split()], folder / f"{name}.log")
        for name, command in commands.items()
    }


def embedded(stack: ExitStack, folder: Path, port: int) -> dict[str, Target]:
    _set_up(folder)
    command = [*services.CROWDMASK, "serve", "--port", str(port)]
    return {"embedded": Target(stack, command, folder / "embedded.log")}


def _set_up(folder: Path, **variables: str) -> None:
    """Point this process, and those that it starts from now on, at a new installation."""
    from crowdmask.cli.common import start

    environment = services.environment_for(folder / "home", **variables)
    os.environ.clear()
    os.environ.update(environment)
    start()
