"""Commands that make, list and fetch releases."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, ProjectName, count, progress_bar, project_named, report, start

if TYPE_CHECKING:
    from pipeline.models import Job, Release

Formats = Annotated[
    list[str] | None, typer.Option("--format", help="Only this format. It can be given several times.")
]
Images = Annotated[bool, typer.Option(help="Whether the zips in DIR hold the photos.")]
OUT = typer.Option(metavar="DIR", help="A folder to save a zip of each format in.")


def release(
    name: ProjectName,
    out: Annotated[Path | None, OUT] = None,
    formats: Formats = None,
    shares: Annotated[
        str | None,
        typer.Option(metavar="80/10/10", help="Percentages of new images for train, val and test."),
    ] = None,
    screen: Annotated[bool, typer.Option(help="Whether to screen for near-duplicates first.")] = True,
    images: Images = True,
    as_json: AsJson = False,
) -> None:
    """Freeze a project as its next numbered release, with splits, checksums and a datasheet."""
    start()
    from pipeline import releases

    project = project_named(name)
    if out:
        # A folder that cannot be made should not cost a release.
        with _writing_to(out):
            pass
    job = releases.start(project, formats=formats or None, shares=_shares(shares), screen=screen)
    _finish(job)
    made = releases.numbered(project, job.result["number"])
    _report(made, _save(made, made.formats, out, images) if out else [], as_json)


def releases(name: ProjectName, as_json: AsJson = False) -> None:
    """List a project's releases, newest first."""
    start()
    from pipeline.releases import summaries

    found = list(summaries(project_named(name)))
    text = "\n".join(map(_line, found)) or "There is no release yet. Make one with `crowdmask release`."
    report({"releases": [_fields(each) for each in found]}, text, as_json)


def fetch_release(
    name: ProjectName,
    out: Annotated[Path, OUT],
    number: Annotated[int | None, typer.Argument(help="By default, the latest.")] = None,
    formats: Formats = None,
    images: Images = True,
    as_json: AsJson = False,
) -> None:
    """Save a release that was made earlier. Its bytes are always the same."""
    start()
    from pipeline.releases import numbered

    found = numbered(project_named(name), number)
    _report(found, _save(found, formats or found.formats, out, images), as_json)


def _shares(text: str | None) -> dict[str, int] | None:
    from annotation.export import SPLITS

    if text is None:
        return None
    if not (numbers := re.fullmatch(r"(\d{1,3})[/, ]+(\d{1,3})[/, ]+(\d{1,3})", text.strip())):
        raise InputError(f"--shares takes three whole percentages, as in 80/10/10, and not “{text}”.")
    return dict(zip(SPLITS, map(int, numbers.groups()), strict=True))


def _finish(job: "Job") -> None:
    """Run the job here, or wait for it if a server has taken it."""
    from pipeline.background import jobs

    with progress_bar("Releasing"):
        while job.state not in job.ENDED:
            jobs.run(job.pk, wait_out=False)
            job.refresh_from_db()
            time.sleep(0 if job.state in job.ENDED else 1)
    if job.error:
        raise InputError(job.error)


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"Cannot save to the folder {out}: {error.strerror or error}.") from error


def _save(release: "Release", formats: list[str], out: Path, images: bool) -> list[str]:
    from pipeline.releases import archive_of, save

    archives = [archive_of(release, format, photos=images) for format in formats]
    with _writing_to(out):
        return [str(save(archive, out)) for archive in archives]


def _fields(release: "Release") -> dict[str, Any]:
    from pipeline.releases import SUMMARY

    shown = ("name", "format", "photos", "size", "sha256")
    archives = [{key: each[key] for key in shown} for each in release.archives]
    return {name: getattr(release, name) for name in SUMMARY} | {"archives": archives}


def _line(release: "Release") -> str:
    from annotation.export import SPLITS

    splits = ", ".join(f"{release.splits[split]:,} {split}" for split in SPLITS)
    return (
        f"Release {release.number}, {release.created_at:%Y-%m-%d %H:%M} UTC: {count(release.masks, 'mask')} "
        f"on {count(sum(release.splits.values()), 'image')} ({splits}), as {', '.join(release.formats)}."
        + (" Simulated." if release.simulated else "")
    )


def _report(release: "Release", saved: list[str], as_json: bool) -> None:
    from pipeline.releases.datasheet import losses

    lines = [_line(release)]
    if moved := release.changes["moved"]:
        lines.append(f"{count(moved, 'image')} moved to another split, to stay with near-duplicates.")
    lines += [f"  {name}: {loss}" for name in release.formats for loss in losses(release.manifests[name])]
    lines += [f"Saved {path}" for path in saved] or ["Save it with `crowdmask fetch-release`."]
    report(_fields(release) | {"manifests": release.manifests, "saved": saved}, "\n".join(lines), as_json)
