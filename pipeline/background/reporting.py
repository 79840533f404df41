"""How far a job has come, for the page that waits for it."""

import time
from collections.abc import Callable

from pipeline.models import Job

# Gets the step that is under way, how much of it is done, and its total.
OnStep = Callable[[str, int, int], object]


def reporter(job: Job) -> OnStep:
    """Records it once a second at most."""
    reported = 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported >= 1:
            running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
            running.update(result={"step": step, "done": done, "total": total})
            reported = time.monotonic()

    return report
