from pathlib import Path
from typing import Annotated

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
from pipeline.uses import Use


def add_annotations(
    name: ProjectName,
    file: Annotated[Path, typer.Argument(help="COCO, LVIS, COCO panoptic or COCOA JSON, or a zip of it.")],
    use: Annotated[
        Use, typer.Option("--as", case_sensitive=False, help="What the annotations become.")
    ] = Use.ACCEPTED,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder or zip of the photos that the project lacks.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add annotations as finished work, or as gold, which trains and measures workers."""
    start()
    from pipeline import importing

    project = project_named(name)
    with progress_bar("Adding annotations") as on_progress:
        result = importing.add_annotations(project, file, use, images, on_progress)
    finish_background_work(project)
    if isinstance(result, importing.AddedAnnotations):
        done = f"Added {count(result.masks, result.format + ' mask')} on {count(result.images, 'image')}; "
        done += f"{count(result.already_there, 'image')} already there"
    else:
        done = f"Made {count(result.questions, 'gold question')} from {count(result.images, 'image')}; "
        done += f"{result.already_there:,} already gold"
    report(
        result,
        f"{done}, {count(len(result.refused), 'record')} refused.",
        as_json,
        problems=[f"Refused {cause}" for cause in result.refused],
    )


COMMANDS = [add_annotations]
