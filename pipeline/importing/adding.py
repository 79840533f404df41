"""Bringing a file of annotations into a project. The command and the upload both call `add_annotations`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.formats import open_annotations
from annotation.progress import OnProgress
from pipeline.gold.files import add_file
from pipeline.importing.batches import Import
from pipeline.importing.report import ImportReport
from pipeline.importing.uses import Use
from pipeline.models import Project

USUAL_THRESHOLDS = gc.get_threshold()


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """An import makes millions of objects and hardly a cycle, so the collector seldom needs to run."""
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*USUAL_THRESHOLDS)


@_seldom_collecting()
def add_annotations(
    project: Project,
    file: Path,
    use: Use = Use.ACCEPTED,
    photos: Path | None = None,
    on_progress: OnProgress | None = None,
    *,
    dry_run: bool = False,
) -> ImportReport:
    """`photos` is a folder or zip of any photos that the project lacks. A dry run changes nothing."""
    if use == Use.GOLD:
        return add_file(project, file, photos, on_progress, dry_run=dry_run)
    with open_annotations(file) as opened:
        return Import(project, opened, use, dry_run).run(photos, on_progress)
