"""Commands that make a project, fill it, and get its results out."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import (
    AsJson,
    ProjectName,
    count,
    finish_background_work,
    progress_bar,
    project_named,
    report,
    start,
)
from pipeline.rules import DEFAULT_RULES, RULE_SETS
from pipeline.workflows import WORKFLOWS

# What each export format counts. The formats themselves need Django, which `--help` does not load.
EXPORTED = {
    "lvis": "mask",
    "coco": "mask",
    "yolo": "mask",
    "cocoa": "region",
    "panoptic": "segment",
    "saliency": "object",
}


def create(
    name: ProjectName,
    workflow: Annotated[str, typer.Option(help=f"One of {', '.join(WORKFLOWS)}.")] = "lvis",
    rules: Annotated[str, typer.Option(help=f"One of {', '.join(RULE_SETS)}.")] = DEFAULT_RULES,
    as_json: AsJson = False,
) -> None:
    """Create a project. The server's first lead becomes its lead."""
    start()
    from django.db import transaction

    from frontend.people.accounts import adopt
    from pipeline.projects import create_project

    with transaction.atomic():
        project = create_project(name, workflow=workflow, rules=rules)
        adopt(project)
    crew = project.rules.smallest_crew
    report(
        {"id": project.pk, "name": project.name, "workflow": workflow, "rules": rules, "smallest_crew": crew},
        f"Created “{project.name}”. Its {rules} rules need at least {count(crew, 'person', 'people')}.",
        as_json,
    )


def add_images(
    name: ProjectName,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Photos, folders or zip archives.")],
    as_json: AsJson = False,
) -> None:
    """Add photos to a project. Those that it has already are passed over."""
    start()
    from annotation import images

    project = project_named(name)
    with progress_bar("Adding images") as on_progress:
        result = images.add_images(project, images.sources_in(paths), on_progress)
    if not (result.added or result.already_there or result.refused):
        raise InputError(f"There are no images in {', '.join(map(str, paths))}.")
    finish_background_work(project)
    report(
        {
            "added": result.added,
            "already_there": result.already_there,
            "refused": [{"name": file, "reason": reason} for file, reason in result.refused],
        },
        f"Added {count(result.added, 'image')}; {result.already_there:,} already there, "
        f"{len(result.refused):,} refused.",
        as_json,
        problems=[f"Refused {file}: {reason}" for file, reason in result.refused],
    )


def export(
    name: ProjectName,
    format: Annotated[str, typer.Option(help=f"One of {', '.join(EXPORTED)}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier export.")],
    images: Annotated[bool, typer.Option(help="Whether to copy the photos too.")] = True,
    partial: Annotated[bool, typer.Option("--partial", help="Keep incomplete images too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a project's accepted masks, its photos and a manifest to a folder."""
    start()
    from annotation.export import export as write
    from annotation.models import Sheet

    project = project_named(name)
    with progress_bar("Exporting") as on_progress:
        manifest = write(project, format, out, images=images, partial=partial, on_progress=on_progress)
    written = count(manifest["annotations"], EXPORTED[format])
    lines = [f"Wrote {written} on {count(manifest['images'], 'image')} to {out}."]
    if not_held := manifest["not_held"]:
        lines.append("This format cannot hold everything:")
        lines += [f"  {what[0].upper()}{what[1:]}: {number:,}" for what, number in not_held.items()]
    if crowds := manifest.get("crowd_regions_left_out"):
        lines.append(f"Left out {count(crowds, 'crowd region')}, since LVIS has none.")
    if images and (lacking := manifest["images_without_photo"]):
        lines.append(f"The project has no photo for {count(lacking, 'image')}.")
    if left_out := manifest["images_left_out"]:
        lines.append(f"Left out {count(left_out, 'incomplete image')}, which --partial would keep:")
        lines += [f"  {number:,} {reason}" for reason, number in manifest["incomplete_images"].items()]
    elif unfinished := project.sheets.exclude(status=Sheet.Status.FINISHED).count():
        lines.append(f"Work on {count(unfinished, 'image')} is not finished. See `crowdmask status`.")
    if project.simulated:
        lines.append("These annotations are simulated.")
    report(manifest, "\n".join(lines), as_json)


def audit(
    name: Annotated[
        str | None, typer.Argument(metavar="[PROJECT]", help="By default, every project.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the pipeline's invariants on the stored data. Exits with 1 if any is broken."""
    start()
    from pipeline.audit import audit as problems_in
    from pipeline.models import Project

    projects = list(Project.objects.order_by("pk")) if name is None else [project_named(name)]
    problems = []
    for project in projects:
        with progress_bar("Auditing") as on_progress:
            problems += [f"{project.name}: {problem}" for problem in problems_in(project, on_progress)]
    report(
        {"ok": not problems, "projects": [project.name for project in projects], "problems": problems},
        f"Checked {count(len(projects), 'project')} and found {count(len(problems), 'problem')}.",
        as_json,
        problems,
    )
