"""A simulated crowd works over HTTP while each process that serves it is killed, many times over."""

import shutil
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
import typer

from benchmarks.faults.targets import embedded, production
from benchmarks.harness import services
from crowdmask.cli.common import AsJson, report

MODES = ("production", "embedded")


def faults(
    rounds: Annotated[int, typer.Option(min=1, help="How often each of the seven targets is killed.")] = 8,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    unsafe_commits: Annotated[
        bool, typer.Option(help="Set PostgreSQL up to lose answers, to see that the loss is noticed.")
    ] = False,
    logs: Annotated[Path | None, typer.Option(help="A folder in which to keep the servers' logs.")] = None,
    as_json: AsJson = False,
) -> None:
    """Kill the web server, Celery, Redis, PostgreSQL and the embedded server under a working crowd."""
    began = time.monotonic()
    # A process can set Django up only once, so each mode has its own.
    with ProcessPoolExecutor(len(MODES), get_context("spawn"), max_tasks_per_child=1) as pool:
        running = {mode: pool.submit(_try, mode, rounds, seed, unsafe_commits, logs) for mode in MODES}
    trials = {mode: each.result() for mode, each in running.items()}
    kills = sum((trial.pop("kills") for trial in trials.values()), Counter[str]())

    def total(fault: str) -> int:
        """An answer that is lost is missing from several records, and is counted here once."""
        return sum(max(each[fault] for each in trial["records"].values()) for trial in trials.values())

    result = {
        "kills": kills.total(),
        "kills_by_target": kills,
        "lost": total("lost"),
        "doubled": total("doubled"),
        "finished": all(trial["finished"] for trial in trials.values()),
        "audit": not any(trial["audit"] for trial in trials.values()),
        "acknowledged": sum(trial["acknowledged"] for trial in trials.values()),
        "seconds": round(time.monotonic() - began),
        **trials,
    }
    problems = {
        "Acknowledged answers were lost.": result["lost"],
        "Answers were counted twice.": result["doubled"],
        "A project did not finish.": not result["finished"],
        "The audit failed.": not result["audit"],
        "A job failed.": any(trial["failed_jobs"] for trial in trials.values()),
    }
    text = "\n".join(f"{name:<16} {msgspec.json.encode(value).decode()}" for name, value in result.items())
    report(result, text, as_json, [problem for problem, found in problems.items() if found])


def _try(mode: str, rounds: int, seed: int, unsafe_commits: bool, logs: Path | None) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="crowdmask-faults-")))
        if logs:
            stack.callback(shutil.copytree, folder, logs, ignore=lambda *_: ["home"], dirs_exist_ok=True)
        port = services.free_port()
        if mode == "embedded":
            targets = embedded(stack, folder, port)
        else:
            targets = production(stack, folder, port, unsafe_commits)
        from benchmarks.faults.trial import Trial

        return Trial(port, seed).run(targets, rounds)
