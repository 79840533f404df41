"""What changes when a project is as large as LVIS: answer rates, a crowd's waits, background work, export."""

import json
import os
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from benchmarks.files.command import METER
from benchmarks.harness import services
from benchmarks.harness.database import FOR_LVIS, execute, production
from benchmarks.pages import Kept
from crowdmask.cli.common import AsJson, report

if TYPE_CHECKING:
    from benchmarks.scale.sites import Site


class Part(StrEnum):
    RATIOS = "ratios"
    CROWD = "crowd"
    EXPORT = "export"


def _ratios(large: "Site") -> dict[str, Any]:
    from benchmarks.scale.ratios import Comparison
    from benchmarks.scale.sites import small_site

    with small_site() as small:
        with small:
            small.prepare()
        both = Comparison(large, small)
        for step in (both.warm_up, both.near_the_end, both.in_the_middle, both.revocation, both.far_ahead):
            typer.echo(f"Comparing: {step.__name__.replace('_', ' ')}.", err=True)
            step()
    return both.figures()


def _export(name: str) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        command = [*services.CROWDMASK, "export", name, "--format=lvis", "--no-images", "--json"]
        before = os.times()
        metered = [sys.executable, "-c", METER, *command, "--out", folder]
        *manifest, meter = subprocess.check_output(list(map(str, metered)), text=True).splitlines()
        seconds, peak_kb = map(float, meter.split())
        return {
            "seconds": round(seconds, 1),
            "cpu_seconds": round(sum(os.times()[2:4]) - sum(before[2:4]), 1),
            "peak_mb": round(peak_kb / 1024),
            "masks": json.loads("".join(manifest))["annotations"],
            "file_mb": round(sum(path.stat().st_size for path in Path(folder).rglob("*.json")) / 2**20),
        }


def scale(
    images: Annotated[int, typer.Option(min=2000)] = 164_000,
    only: Annotated[list[Part] | None, typer.Option(help="Run just these parts.")] = None,
    seconds: Annotated[float, typer.Option(min=5, help="How long the crowd is timed.")] = 40,
    keep: Kept = None,
    as_json: AsJson = False,
) -> None:
    """Compare a project of LVIS's size with a small one, put 500 workers on it, and export it."""
    with production(keep, **FOR_LVIS) as environment:
        from benchmarks.harness.large import large_project
        from benchmarks.scale.crowd import human_pace
        from benchmarks.scale.sites import large_site

        large = large_site(large_project(images))
        large.prepare()
        parts = {
            Part.RATIOS: lambda: _ratios(large),
            Part.CROWD: lambda: human_pace(large, environment, seconds),
            Part.EXPORT: lambda: _export(large.project.name),
        }
        result: dict[str, Any] = {}
        try:
            for part in only or Part:
                typer.echo(f"Measuring: {part}.", err=True)
                result[part] = parts[part]() | {"machine_load": round(os.getloadavg()[0], 1)}
                typer.echo(json.dumps(result[part]), err=True)
        finally:
            large.close_work()
            large.project.members.filter(pk__in=[member.pk for member in large.crew]).update(active=False)
        [(size,)] = execute("SELECT pg_database_size(current_database())")
        result["project"] = {"images": large.project.sheets.count(), "database_gb": round(size / 2**30, 1)}
    lines = (f"{part:<8} {name:<32} {value}" for part, each in result.items() for name, value in each.items())
    report(result, "\n".join(lines), as_json)
