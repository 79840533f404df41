"""Crowdmask beside Label Studio: the same work on both, over HTTP, with the results checked."""

import io
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar
from zipfile import ZipFile

import typer

from benchmarks.files.command import Figures, check, check_polygons
from benchmarks.files.samples import OBJECTS
from benchmarks.harness import services
from benchmarks.harness.database import production
from benchmarks.harness.load import Timings
from benchmarks.peer.side import Side, new_processes
from benchmarks.peer.studio import LabelStudio
from benchmarks.peer.studio_server import WORKERS, label_studio, package_in
from crowdmask.cli.common import AsJson, report

OURS, THEIRS = "crowdmask", "label_studio"
TURNS = 4
Result = TypeVar("Result")


def _start(stack: ExitStack, venv: Path) -> dict[str, Side]:
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="crowdmask-peer-")))
    with new_processes() as their_processes:
        database = stack.enter_context(services.postgres())
        theirs = LabelStudio(stack.enter_context(label_studio(venv, folder, database)), database)
    with new_processes() as our_processes:
        environment = stack.enter_context(production()) | {"WEB_CONCURRENCY": str(WORKERS)}
        server = stack.enter_context(services.crowdmask(environment))
    from benchmarks.peer.ours import Crowdmask

    ours = Crowdmask(server.url, environment["DATABASE_URL"], folder)
    ours.processes, theirs.processes = our_processes, their_processes
    return {OURS: ours, THEIRS: theirs}


def _answer_loop(sides: dict[str, Side], tasks: int, workers: int, seconds: float) -> dict[str, Figures]:
    for name, side in sides.items():
        typer.echo(f"{name}: opening {tasks:,} tasks.", err=True)
        side.open_tasks(tasks, workers)
        side.tidy_database()
        side.settle()
    typer.echo(f"Taking turns with {workers} workers.", err=True)
    timings = dict.fromkeys(sides, Timings(0, []))
    # CPU is counted through the other side's turns too, so that work put off until later is paid for.
    before = {name: side.cpu_seconds() for name, side in sides.items()}
    for _ in range(TURNS):
        for name, side in sides.items():
            timings[name] += side.work(seconds / TURNS)
            side.settle()
    used = {name: side.cpu_seconds() - before[name] for name, side in sides.items()}
    for name, side in sides.items():
        lost = side.lost()
        check(not lost, f"{name} lost or changed {lost} acknowledged answers")
    return {
        name: {
            "answers_per_s": answers.per_second,
            "answer_p50_ms": answers.percentile_ms(50),
            "answer_p95_ms": answers.percentile_ms(95),
            "answer_cpu_ms": 1000 * used[name] / len(answers.durations),
        }
        for name, answers in timings.items()
    }


def _timed(side: Side, name: str, work: Callable[[], Result]) -> tuple[Result, Figures]:
    cpu, began = side.cpu_seconds(), time.perf_counter()
    result = work()
    seconds = time.perf_counter() - began
    side.settle()
    return result, {f"{name}_s": seconds, f"{name}_cpu_s": side.cpu_seconds() - cpu}


def _round_trip(side: Side, images: int) -> Figures:
    # Once for each web process, in the hope that each has then loaded its libraries.
    for _ in range(WORKERS):
        side.prepare_import(1)
        side.import_polygons()
        side.export_polygons()
    side.prepare_import(images)
    _, imported = _timed(side, "import", side.import_polygons)
    side.tidy_database()
    download, exported = _timed(side, "export", side.export_polygons)
    with ZipFile(io.BytesIO(download)) as archive:
        check_polygons(archive.read(max(archive.infolist(), key=lambda each: each.file_size)), images)
    return imported | exported


def _compare(figures: dict[str, Figures]) -> dict[str, Figures]:
    """By figure: both values, and how many times better ours is."""
    return {
        name: {
            OURS: round(ours, 2),
            THEIRS: round(theirs, 2),
            "ratio": round(ours / theirs if name.endswith("_per_s") else theirs / ours, 1),
        }
        for name, ours in figures[OURS].items()
        for theirs in [figures[THEIRS][name]]
    }


def peer(
    label_studio_venv: Annotated[Path, typer.Argument(resolve_path=True, help="Has it and gunicorn.")],
    workers: Annotated[int, typer.Option(min=1)] = 16,
    tasks: Annotated[int, typer.Option(min=1, help="Open tasks. They must outlast the loop.")] = 100_000,
    seconds: Annotated[float, typer.Option(min=1, help="Each side's time in the answer loop.")] = 20,
    images: Annotated[int, typer.Option(min=1, help="Imported and exported, with 10 polygons each.")] = 5000,
    as_json: AsJson = False,
) -> None:
    """Time the answer loop, an import and a COCO export on both Crowdmask and Label Studio."""
    package = package_in(label_studio_venv)
    if not package:
        raise typer.BadParameter(f"Run `pip install label-studio==1.23.2 gunicorn` in {label_studio_venv}.")
    with ExitStack() as stack:
        typer.echo("Starting both servers.", err=True)
        sides = _start(stack, label_studio_venv)
        figures = _answer_loop(sides, tasks, workers, seconds)
        for name, side in sides.items():
            typer.echo(f"{name}: importing and exporting {images * OBJECTS:,} polygons.", err=True)
            figures[name] |= _round_trip(side, images)
    compared = _compare(figures)
    (installed,) = distributions(name="label-studio", path=[str(package.parent)])
    setting: dict[str, Any] = {
        "label_studio_version": installed.version,
        "workers": workers,
        "tasks": tasks,
        "polygons": images * OBJECTS,
        "cores": os.cpu_count(),
    }
    rows = {"": [OURS, THEIRS, "ratio"]} | {
        name: list(map(str, row.values())) for name, row in compared.items()
    }
    text = "\n".join(f"{name:<14}" + "".join(f"{cell:>14}" for cell in row) for name, row in rows.items())
    report(compared | setting, text, as_json)
