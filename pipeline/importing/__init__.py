"""Bringing a file of annotations into a project. The command and the upload both call `add_annotations`."""

from pathlib import Path

from annotation.formats import open_annotations
from pipeline.gold.sources import AddedGold, Progress, add_file
from pipeline.importing.accepted import AddedAnnotations, add_accepted
from pipeline.models import Project
from pipeline.uses import Use

__all__ = ["AddedAnnotations", "add_annotations"]


def add_annotations(
    project: Project,
    file: Path,
    use: Use = Use.ACCEPTED,
    photos: Path | None = None,
    on_progress: Progress | None = None,
) -> AddedAnnotations | AddedGold:
    """`photos` is a folder or zip of any photos that the project lacks."""
    if use == Use.GOLD:
        return add_file(project, file, photos, on_progress)
    with open_annotations(file) as opened:
        return add_accepted(project, opened, photos, on_progress)
