"""Uploading photos."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files import File
from django.db.models import Exists, OuterRef, QuerySet

from annotation.images import Source, add_images, sources_in
from pipeline.background.jobs import handles, schedule
from pipeline.background.reporting import reporter
from pipeline.files.transfers.staging import copy_out, stored, working_folder
from pipeline.models import Job, Project

UPLOAD = "upload"
UPLOADS_SEARCHED = 200


def start_upload(project: Project, files: Iterable[tuple[str, IO[bytes]]]) -> Job:
    """Store photos and zips, each given with the name to add it under, and schedule their reading."""
    files = list(files)
    return schedule(project, UPLOAD, hashes=[_sha256(file) for _, file in files], files=stored(files))


def _sha256(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in File(file).chunks():
        digest.update(chunk)
    return digest.hexdigest()


def received(project: Project, hashes: Collection[str]) -> dict[str, Job | None]:
    """Which of these files need not be sent, each with the job that has yet to read it, if any."""
    # Jobs first: one that ends meanwhile has added its photos by the time they are looked for.
    waiting = list(unfinished_uploads(project).order_by("-created_at")[:UPLOADS_SEARCHED])
    found: dict[str, Job | None] = {
        sha256: job for job in waiting for sha256 in set(hashes).intersection(job.arguments.get("hashes", ()))
    }
    in_dataset = Exists(project.sheets.filter(image=OuterRef("pk")))
    # Repeating the index's condition lets the database use it.
    added = project.images.exclude(sha256="").filter(in_dataset, sha256__in=hashes)
    return dict.fromkeys(added.values_list("sha256", flat=True)) | found


def unfinished_uploads(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=UPLOAD).exclude(state__in=Job.ENDED)


@handles(UPLOAD)
def _read_upload(job: Job) -> dict[str, Any]:
    with working_folder(job) as scratch:
        sources = [
            source
            for number, upload in enumerate(job.arguments["files"])
            for source in _fetch(upload["file"], upload["name"], scratch / str(number))
        ]
        outcome = add_images(job.project, sources, on_progress=partial(reporter(job), "Adding"))
    return {
        "added": outcome.added,
        "already_there": outcome.already_there,
        "refused": [{"name": name, "reason": reason} for name, reason in outcome.refused],
    }


def _fetch(place: str, name: str, folder: Path) -> list[Source]:
    """What an upload holds, read as a file in a folder is. Only the suffix of its name reaches the disk."""
    folder.mkdir()
    path = folder / f"{folder.parent.name}{PurePosixPath(name).suffix[:10]}"
    copy_out(place, path)
    return [replace(each, name=name) if each.name == path.name else each for each in sources_in([folder])]
