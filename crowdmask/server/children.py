"""Child processes that are restarted when they die, and that never outlive their parent.

A child's stdin is a pipe from the parent. However the parent ends, the pipe closes and the child stops.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from annotation.errors import InputError

GRACE_SECONDS = 10
STARTS_PER_MINUTE = 5
PAUSE_SECONDS = 5

logger = logging.getLogger(__name__)


class Child:
    # Once the server has answered, what stops a child is likely to pass, such as a full disk or no memory.
    never_give_up = False

    def __init__(
        self,
        title: str,
        module: str,
        environment: Mapping[str, str],
        *descriptors: int,
        arguments: Sequence[str] = (),
    ) -> None:
        self.title = title
        # With -P, a pipeline.py in the user's folder is not mistaken for ours.
        self.command = [sys.executable, "-P", "-m", module, *map(str, descriptors), *arguments]
        self.environment = environment
        self.descriptors = descriptors
        self.starts: list[float] = []
        self._start()

    def _start(self) -> None:
        self.starts.append(time.monotonic())
        # In a session of its own, it is not sent Ctrl+C, and can be ended together with its own children.
        self.process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            start_new_session=True,
        )

    def keep_running(self) -> None:
        if self.process.poll() is None:
            return
        if self.never_give_up and time.monotonic() < self.starts[-1] + PAUSE_SECONDS * (len(self.starts) > 1):
            return
        self.ask_to_stop()
        self.wait()
        self.starts = [start for start in self.starts if start > time.monotonic() - 60]
        if len(self.starts) >= STARTS_PER_MINUTE and not self.never_give_up:
            raise InputError(f"The {self.title} keeps stopping. Its messages above say why.")
        logger.warning("The %s stopped with status %s. Restarting it.", self.title, self.process.returncode)
        self._start()

    def ask_to_stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class OptionalChild(Child):
    """One that the server can do without."""

    given_up = False

    def keep_running(self) -> None:
        if self.given_up:
            return
        try:
            super().keep_running()
        except InputError as error:
            self.given_up = True
            logger.warning("%s Going on without it.", error)

    def wait(self) -> None:
        # Its process id may be another's by now.
        if not self.given_up:
            super().wait()


def stop_with_parent() -> None:
    """Called by a child as it starts."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
