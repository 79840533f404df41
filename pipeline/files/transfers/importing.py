"""Uploading a file of annotations, to check it or to import it."""

import uuid
import zipfile
from functools import partial
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.errors import InputError
from annotation.sources import clean_name
from pipeline.background.jobs import handles, schedule
from pipeline.background.reporting import reporter
from pipeline.files.transfers.staging import fetched, stored
from pipeline.importing.adding import add_annotations
from pipeline.importing.uses import Use
from pipeline.models import Job, Project

# Uploads of annotations are two kinds of job, so that each is listed on its own page.
IMPORT, GOLD_UPLOAD = "import", "gold_upload"
REFUSALS_LISTED, LONGEST_REFUSAL = 200, 500
PHOTOS = "photos.zip"


def start_import(
    project: Project, name: str, file: IO[bytes], use: Use, photos: IO[bytes] | None, *, dry_run: bool = False
) -> Job:
    """Store annotations and any zip of their photos, and schedule their reading."""
    if photos and not zipfile.is_zipfile(photos):
        raise InputError("The photos are not a zip archive, or only part of one.")
    suffix = ".zip" if zipfile.is_zipfile(file) else ".xml" if name.lower().endswith(".xml") else ".json"
    files = stored([(f"annotations{suffix}", file), *([(PHOTOS, photos)] if photos else [])])
    return _schedule_import(project, files=files, name=clean_name(name), use=use, dry_run=dry_run)


@transaction.atomic
def import_checked(project: Project, check_id: uuid.UUID) -> Job:
    """Import the files that a dry run has read. They pass to the new job, so this works once."""
    check = checks(project).filter(pk=check_id, state=Job.State.DONE).select_for_update().first()
    if check is None:
        raise InputError(
            "That check is unfinished, has been imported, or has expired. Upload the file again."
        )
    files = check.arguments.pop("files")
    check.save(update_fields=["arguments"])
    return _schedule_import(project, **check.arguments | {"files": files, "dry_run": False})


def _schedule_import(project: Project, **arguments: Any) -> Job:
    makes_gold = arguments["use"] == Use.GOLD and not arguments["dry_run"]
    return schedule(project, GOLD_UPLOAD if makes_gold else IMPORT, **arguments)


def imports(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[IMPORT, GOLD_UPLOAD]).order_by("-created_at")


def checks(project: Project) -> QuerySet[Job]:
    """The dry runs that still have their files."""
    return imports(project).filter(arguments__dry_run=True, arguments__has_key="files")


@handles(IMPORT)
@handles(GOLD_UPLOAD)
def _read_annotations(job: Job) -> dict[str, Any]:
    use, dry_run = Use(job.arguments["use"]), job.arguments["dry_run"]
    with fetched(job) as (file, *zips):
        photos = zips[0] if zips else None
        on_progress = partial(reporter(job), "Importing")
        try:
            report = add_annotations(job.project, file, use, photos, on_progress, dry_run=dry_run)
        except InputError as error:
            raise InputError(str(error).replace(file.name, job.arguments["name"])) from error
    listed = [cause[:LONGEST_REFUSAL] for cause in report.refused[:REFUSALS_LISTED]]
    return vars(report) | {"refused": listed, "refused_count": len(report.refused)}
