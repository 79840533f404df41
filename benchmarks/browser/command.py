"""The worker's page in headless Chromium, against `crowdmask serve` as it runs with no configuration."""

import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from benchmarks.harness import services
from crowdmask.cli.common import AsJson, report, start

if TYPE_CHECKING:
    from benchmarks.browser.page import Visit

Opener = Callable[[], AbstractContextManager["Visit"]]
Figures = dict[str, float]
# Far less than anybody takes over an outline.
WORKING_MS = 1_500


def _frames(visit: "Visit") -> Figures:
    visit.outline()
    busy = visit.main_thread_ms()
    frames = visit.frames_during(visit.drag_vertex, visit.zoom, visit.pan)
    return {
        "frame_p95_ms": quantiles(frames, n=20)[-1],
        "freeze_ms": max(*frames, visit.longest_freeze()),
        "frame_cpu_ms": (visit.main_thread_ms() - busy) / len(frames),
    }


def _ordinary(opened: Opener, repeats: int) -> Figures:
    colds, nexts = [], []
    for _ in range(repeats):
        with opened() as visit:
            colds.append(visit.shown_at(0))
    with opened() as visit:
        scripts = [request for request in visit.requests() if request["name"].endswith(".js")]
        for _ in range(repeats):
            visit.outline()
            visit.page.wait_for_timeout(WORKING_MS)
            nexts.append(visit.submit())
        frames = _frames(visit)
        visit.page.reload()
        reload = visit.shown_at(0)
    return {
        "js_gzip_kb": sum(script["encodedBodySize"] for script in scripts) / 1000,
        "cold_ms": median(colds),
        "reload_ms": reload,
        "next_ms": median(nexts),
        "plain_frame_p95_ms": frames["frame_p95_ms"],
    }


def _crowded(opened: Opener, repeats: int) -> Figures:
    """A task opens from when the page asks for it until its last polygon is painted."""
    opens, freezes = [], []
    for _ in range(repeats):
        with opened() as visit:
            asked = min(r["startTime"] for r in visit.requests() if r["name"].endswith("/work/"))
            opens.append(visit.shown_at(0) - asked)
            freezes.append(visit.longest_freeze())
    with opened() as visit:
        return {"open_ms": median(opens), "open_freeze_ms": median(freezes), **_frames(visit)}


def _large_photo(opened: Opener) -> Figures:
    """The first visit, so the server has yet to make any copy of the photo."""
    with opened() as visit:
        return {"cold_ms": visit.shown_at(0), **_frames(visit)}


def _named(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix}_{name}": value for name, value in figures.items()}


def _measure(environment: dict[str, str], chromium: str, repeats: int) -> Figures:
    from playwright.sync_api import sync_playwright

    from benchmarks.browser.page import visiting
    from benchmarks.browser.scenes import scene

    typer.echo("Making the projects.", err=True)
    plain, slow = (scene(name, (640, 480), photos=repeats + 2) for name in ("plain", "slow"))
    hundreds, thousands = (scene(f"{n} polygons", (1600, 1200), polygons=n) for n in (300, 3000))
    large = scene("large", (6000, 4000))
    typer.echo("Measuring.", err=True)
    with services.crowdmask(environment) as server, sync_playwright() as playwright:
        visit = partial(visiting, playwright.chromium.launch(executable_path=chromium), server.url)
        return {
            **_ordinary(partial(visit, plain), repeats),
            **_crowded(partial(visit, hundreds), repeats),
            **_named("3000", _crowded(partial(visit, thousands), 1)),
            **_named("24mp", _large_photo(partial(visit, large))),
            **_named("slow", _ordinary(partial(visit, slow, slow=True), repeats)),
        }


def browser(
    repeats: Annotated[int, typer.Option(min=1)] = 5,
    chromium: Annotated[str, typer.Option(help="The browser's command or path.")] = "chromium",
    as_json: AsJson = False,
) -> None:
    """Time the worker's page: plain, with 300 and 3,000 polygons, on 24 megapixels, and throttled."""
    program = shutil.which(chromium)
    if program is None:
        raise typer.BadParameter(f"There is no program called {chromium}.", param_hint="--chromium")
    with TemporaryDirectory() as home:
        environment = services.environment_for(Path(home))
        os.environ.clear()
        os.environ.update(environment)
        start()
        figures = _measure(environment, program, repeats)
    result = {name: round(value, 1) for name, value in figures.items()} | {"cores": os.cpu_count()}
    report(result, "\n".join(f"{name:<24} {value}" for name, value in result.items()), as_json)
