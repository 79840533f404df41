"""One project, worked to its end while the processes that serve it are killed. Django must be set up."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

import typer
from django.db import connection
from django.db.models import Sum

from annotation.models import Sheet
from annotation.vocabulary import Term, add_vocabulary
from benchmarks.faults.counts import PRICE, discrepancies
from benchmarks.faults.crowd import WORKERS, Crowd
from benchmarks.faults.targets import EXPORTING, SWEEPING, Target
from benchmarks.harness.services import wait_until
from pipeline.audit import audit
from pipeline.files.transfers import start_export
from pipeline.models import Answer, Job
from pipeline.projects import configure, create_project

IMAGES_IN_HAND = 3
UNFINISHED = (Sheet.Status.WAITING, Sheet.Status.SPOTTING, Sheet.Status.OUTLINING)
SECONDS_TO_FINISH = 240


class Trial:
    def __init__(self, port: int, seed: int) -> None:
        self.project = create_project("faults", rules="paper", simulated=True)
        configure(self.project, thresholds={"negative_target": 2})
        add_vocabulary(self.project, [Term(f"category {n}", definition="A thing.") for n in range(1, 9)])
        self.project.rates.create(per_answer=dict.fromkeys(self.project.stage_names, PRICE))
        self.crowd, self.chance = Crowd(self.project, port, seed), Random(seed)
        self.kills = Counter[str]()

    def run(self, targets: dict[str, Target], rounds: int) -> dict[str, Any]:
        self.crowd.start()
        try:
            self._await_more(self._acknowledged, "the first answers")
            for round in range(1, rounds + 1):
                for name, target in targets.items():
                    self._kill(name, target)
                typer.echo(f"Killed {', '.join(targets)}: round {round} of {rounds}.", err=True)
            self.crowd.pause = 0
            with suppress(TimeoutError):
                wait_until(self._finished, "the project to finish", SECONDS_TO_FINISH)
            finished = self._finished()
        finally:
            self.crowd.dismiss()
        return {
            "kills": self.kills,
            "finished": finished,
            "audit": audit(self.project),
            "failed_jobs": list(
                self.project.jobs.filter(state=Job.State.FAILED).values_list("kind", "error")
            ),
            "restarted_jobs": self.project.jobs.filter(attempts__gt=1).count(),
            "images": self.project.sheets.count(),
            "acknowledged": self._acknowledged(),
            "failed_requests": self.crowd.failures,
            "records": discrepancies(self.project, self.crowd.acknowledged),
        }

    def _kill(self, name: str, target: Target) -> None:
        """Kill it, start it again, and see that its work goes on with no other help."""
        target.kill(partial(self._await_moment, name))
        connection.close()
        self.kills[name] += 1
        target.start()
        self._await_more(self._in_ledger if name in SWEEPING else self._acknowledged, f"{name} to recover")

    def _await_moment(self, name: str) -> None:
        """Returns at some random point in a request that carries answers, just after any export has begun."""
        if name in EXPORTING:
            export = start_export(self.project, "coco", images=True, partial=True)
            self._await(lambda: Job.objects.get(pk=export.pk).attempts > 0, "an export to begin")
        while True:
            for _ in range(200):
                time.sleep(self.chance.uniform(0, 0.02))
                if self.crowd.in_flight:
                    return
            self._supply()

    def _await_more(self, count: Callable[[], int], what: str) -> None:
        enough = count() + WORKERS
        self._await(lambda: count() > enough, what)

    def _await(self, condition: Callable[[], bool], what: str) -> None:
        def supplied_and_met() -> bool:
            self._supply()
            return condition()

        wait_until(supplied_and_met, what)

    def _supply(self) -> None:
        """The work must outlast the kills, however long they take on this machine."""
        self.crowd.check()
        if self.project.sheets.filter(status__in=UNFINISHED).count() < IMAGES_IN_HAND:
            self.crowd.add_image()

    def _acknowledged(self) -> int:
        return len(self.crowd.acknowledged)

    def _in_ledger(self) -> int:
        return int(self.project.hours.aggregate(sum=Sum("answers", default=0))["sum"])

    def _finished(self) -> bool:
        self.crowd.check()
        return (
            len(self.crowd.done) == WORKERS
            and not self.project.sheets.filter(status__in=UNFINISHED).exists()
            and not self.project.jobs.filter(state__in=Job.UNDER_WAY).exists()
            and self._in_ledger() >= Answer.objects.count()
        )
