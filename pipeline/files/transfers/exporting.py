"""Exporting to a zip that waits in storage."""

import zipfile
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation.export import export
from pipeline.background.jobs import handles, schedule
from pipeline.background.reporting import reporter
from pipeline.background.scratch import deleted_on_error
from pipeline.files.transfers.staging import working_folder
from pipeline.models import Job, Project

EXPORT = "export"
EXPORTS_KEPT = 10


def start_export(project: Project, format: str, *, images: bool, partial: bool) -> Job:
    return schedule(project, EXPORT, format=format, images=images, partial=partial)


def exports(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=EXPORT).order_by("-created_at")


def open_export(job: Job) -> IO[bytes]:
    return default_storage.open(archive_name(job))


def archive_name(job: Job) -> str:
    return f"exports/{job.pk}.zip"


@handles(EXPORT)
def _write_export(job: Job) -> dict[str, Any]:
    options = job.arguments
    with working_folder(job) as scratch, (scratch / "zip").open("w+b") as archive:
        folder = scratch / "export"
        manifest = export(
            job.project,
            options["format"],
            folder,
            images=options["images"],
            partial=options["partial"],
            on_progress=partial(reporter(job), "Writing"),
        )
        _zip(folder, archive)
        # A run that was killed may have left part of one.
        default_storage.delete(archive_name(job))
        with deleted_on_error(archive_name(job)):
            name = default_storage.save(archive_name(job), File(archive))
    return {"bytes": default_storage.size(name), "manifest": manifest}


def _zip(folder: Path, out: IO[bytes]) -> None:
    with zipfile.ZipFile(out, "w", compresslevel=1, strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            # Photos are compressed already.
            method = zipfile.ZIP_DEFLATED if path.suffix == ".json" else zipfile.ZIP_STORED
            archive.write(path, path.relative_to(folder), method)
