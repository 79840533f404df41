from pathlib import Path
from typing import Annotated

import typer

from crowdmask.cli.common import (
    AsJson,
    ProjectName,
    count,
    finish_background_work,
    project_named,
    report,
    start,
)


def add_vocabulary(
    name: ProjectName,
    file: Annotated[Path, typer.Argument(help="LVIS or COCO JSON, CSV, or one name a line.")],
    as_json: AsJson = False,
) -> None:
    """Add categories to a project. Those that it has already are passed over."""
    start()
    from annotation import vocabulary

    project = project_named(name)
    result = vocabulary.add_vocabulary(project, vocabulary.read_vocabulary(file.read_bytes(), file.name))
    finish_background_work(project)
    added = count(result.added, "category", "categories")
    report(result, f"Added {added}; {result.already_there:,} already there.", as_json)


COMMANDS = [add_vocabulary]
