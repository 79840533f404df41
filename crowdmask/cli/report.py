from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli import common
from crowdmask.cli.common import AsJson, ProjectName, progress_bar, project_named, start

if TYPE_CHECKING:
    from pipeline.report.values import Report

Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.html", dir_okay=False, help="Also write it, with its plots, as one HTML file."
    ),
]


def report(name: ProjectName, out: Out = None, as_json: AsJson = False) -> None:
    """Measure a project's dataset: its size, categories, shapes, bias and difficulty."""
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is an HTML file, so its name must end in .html: {out}")
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}.")
    start()
    from pipeline.report import html, make

    with progress_bar("Measuring") as show:
        result = make(project_named(name), lambda _, done, total: show(done, total))
    if out:
        out.write_bytes(html(result).encode())
    common.report(result, describe(result) + (f"\n\nWrote {out}." if out else ""), as_json)


def describe(result: "Report") -> str:
    from pipeline.report import sections_of

    lines = [result.name + " (simulated)" * result.simulated]
    for section in sections_of(result):
        lines += ["", f"{section.title}. {section.basis}"]
        lines += [f"  {each.name:<26}{each.value:>10}   {each.note}".rstrip() for each in section.figures]
    return "\n".join(lines)
