from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
from pipeline.importing.uses import Use

if TYPE_CHECKING:
    from pipeline.importing.report import ImportReport


def add_annotations(
    name: ProjectName,
    file: Annotated[
        Path,
        typer.Argument(
            help="COCO, LVIS, COCO panoptic, COCOA, labelme, CVAT XML or Label Studio: a file, folder or zip."
        ),
    ],
    use: Annotated[
        Use, typer.Option("--as", case_sensitive=False, help="What the annotations become.")
    ] = Use.ACCEPTED,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder or zip of the photos that the project lacks.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add annotations as finished work, as drafts for workers to check, or as gold."""
    start()
    from pipeline.importing import adding

    project = project_named(name)
    with progress_bar("Checking annotations" if dry_run else "Adding annotations") as on_progress:
        result = adding.add_annotations(project, file, use, images, on_progress, dry_run=dry_run)
    if not dry_run:
        finish_background_work(project)
    report(result, "\n".join(_lines(result)), as_json, problems=[f"Refused {why}" for why in result.refused])


def _lines(result: "ImportReport") -> Iterator[str]:
    images = count(result.images, "image")
    if result.use == Use.GOLD:
        done = f"{'Would make' if result.dry_run else 'Made'} {count(result.questions, 'gold question')} "
        done += f"from {images}; {result.already_there:,} already gold"
    else:
        masks = count(result.masks, f"{result.format} {'draft' if result.use == Use.DRAFTS else 'mask'}")
        done = f"{'Would add' if result.dry_run else 'Added'} {masks} on {images}; "
        done += f"{count(result.already_there, 'image')} already there"
    yield f"{done}, {count(len(result.refused), 'record')} refused."
    missing = result.images_missing + result.images_without_photo
    yield (
        f"Photos: {result.images_matched:,} matched ({result.photos_added:,} new), "
        f"{missing:,} missing, {result.images_ambiguous:,} ambiguous."
    )
    yield f"Categories: {result.categories_matched:,} matched, {result.categories_created:,} new."
    if result.images_without_photo:
        yield (
            f"Without a photo: {count(result.images_without_photo, 'image')}, exported but never shown to "
            "workers. `crowdmask add-images` attaches photos by name and size."
        )
    if result.dry_run:
        yield f"This was a dry run of a {result.format} file. Nothing was changed."
