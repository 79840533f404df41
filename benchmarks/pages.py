"""Every page and list that a lead can open, on a project of LVIS's size."""

import html
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urljoin

import typer

from benchmarks.harness import services
from benchmarks.harness.database import FOR_LVIS, production
from benchmarks.harness.lead import Lead
from benchmarks.harness.load import Timings
from crowdmask.cli.common import AsJson, report

if TYPE_CHECKING:
    from pipeline.models import Project

Kept = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the project here for later runs.")]
LAST_PAGE = re.compile(r'href="([^"]*)"[^>]*>\s*Last')
# Pages that are also opened with these queries.
FILTERS = ["category={category_id}", "category={rare_id}", "worker={member_id}", "stage=verify"]
QUERIES = {
    "vocabulary": ["q=category+12", "page=999"],
    "people": ["page=999"],
    "explorer": [
        *FILTERS,
        *(f"images=1&{each}" for each in ["", *FILTERS]),
        *(f"status={each}" for each in ("rejected", "pending")),
        *(f"doubt={each}" for each in ("split", "redrawn", "flagged", "failed", "ruled")),
        "category={rare_id}&worker={member_id}&doubt=redrawn",
    ],
}


def _routes(patterns: Any, arguments: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    for each in patterns:
        names = (*arguments, *each.pattern.converters)
        if hasattr(each, "url_patterns"):
            yield from _routes(each.url_patterns, names)
        else:
            yield each.name, names


def _paths(project: "Project") -> Iterator[str]:
    """Every route under a project that needs no more than one of its images, masks, categories or workers."""
    from django.urls import get_resolver, reverse

    from annotation.models import Mask

    busiest = project.members.filter(account__isnull=False).latest("account__answers")
    ids = {
        "project_id": project.pk,
        "image_id": project.sheets.filter(status="finished").earliest("id").image_id,
        "mask_id": Mask.objects.latest("id").pk,
        "category_id": project.categories.earliest("number").pk,
        "member_id": busiest.pk,
        "instance_id": Mask.objects.latest("id").instance_id,
        "stage": "verify",
        "rare_id": project.categories.latest("number").pk,
    }
    yield "/"
    for name, arguments in _routes(get_resolver().url_patterns):
        if "project_id" in arguments and set(arguments) <= ids.keys():
            path = reverse(name, args=[ids[each] for each in arguments])
            yield path
            yield from (f"{path}?{query.format(**ids)}" for query in QUERIES.get(name, []))


def _open_once(lead: Lead, project: "Project") -> tuple[list[str], list[str], float]:
    """The paths that answer, with their last pages; those that fail; and the slowest first visit."""
    paths, failed, slowest = [], [], 0.0
    for path in _paths(project):
        status, body, seconds = lead.get(path)
        slowest = max(slowest, seconds)
        if seconds > 1:
            typer.echo(f"{path} first took {seconds:.1f} s.", err=True)
        if status >= 500:
            failed.append(path)
        elif status == 200:
            paths += [path, *(urljoin(path, html.unescape(each)) for each in set(LAST_PAGE.findall(body)))]
    return paths, failed, slowest


def _measure(environment: dict[str, str], images: int, repeats: int) -> dict[str, Any]:
    from annotation.models import Mask
    from benchmarks.harness.large import large_project
    from pipeline.models import Answer

    project = large_project(images)
    with services.crowdmask(environment) as server:
        lead = Lead(server.url, project)
        paths, failed, first = _open_once(lead, project)
        typer.echo("Waiting for the counts that those visits ordered.", err=True)
        began, pending = time.monotonic(), project.jobs.filter(state__in=["due", "running"])
        services.wait_until(lambda: not pending.exists(), "the counts", 3600)
        counting = time.monotonic() - began
        seconds: dict[str, list[float]] = {path: [] for path in paths}
        for _ in range(repeats):
            for path in paths:
                seconds[path].append(lead.get(path)[2])
    p95 = {path: round(Timings(0, each).percentile_ms(95), 1) for path, each in seconds.items()}
    return {
        "worst_p95_ms": max(p95.values()),
        "slowest_first_visit_ms": round(first * 1000),
        "first_counts_s": round(counting, 1),
        "images": project.sheets.count(),
        "masks": Mask.objects.filter(status="accepted").count(),
        "answers": Answer.objects.count(),
        "failed": failed,
        "p95_ms": dict(sorted(p95.items(), key=lambda item: -item[1])),
    }


def pages(
    images: Annotated[int, typer.Option(min=20)] = 164_000,
    repeats: Annotated[int, typer.Option(min=1)] = 21,
    keep: Kept = None,
    as_json: AsJson = False,
) -> None:
    """Time every lead page and list over HTTP, last pages included, on PostgreSQL."""
    with production(keep, **FOR_LVIS) as environment:
        result = _measure(environment, images, repeats)
    rows = {**result["p95_ms"], **{name: value for name, value in result.items() if name != "p95_ms"}}
    text = "\n".join(f"{name:<70} {value}" for name, value in rows.items())
    report(result, text, as_json, [f"{path} failed." for path in result["failed"]])
