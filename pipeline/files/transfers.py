"""Uploads and exports, as jobs. Their files wait in storage, which web and Celery processes share."""

import hashlib
import shutil
import uuid
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.errors import InputError
from annotation.export import export
from annotation.images import Source, add_images, sources_in
from annotation.sources import clean_name
from pipeline.background.jobs import RETRY_AFTER, handles, schedule
from pipeline.background.reporting import reporter
from pipeline.background.scratch import deleted_on_error, scratch_folder
from pipeline.files.orphans import UPLOADS, delete_orphans
from pipeline.importing.adding import add_annotations
from pipeline.importing.uses import Use
from pipeline.models import Job, Project

UPLOAD, EXPORT, CLEAN_UP = "upload", "export", "clean_up"
# Uploads of annotations are two kinds of job, so that each is listed on its own page.
IMPORT, GOLD_UPLOAD = "import", "gold_upload"
EXPORTS_KEPT, CHECKS_KEPT = 10, 3
REFUSALS_LISTED, LONGEST_REFUSAL = 200, 500
UPLOADS_SEARCHED = 200
PHOTOS = "photos.zip"
ENDED = (Job.State.DONE, Job.State.FAILED)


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


def stored(files: Iterable[tuple[str, IO[bytes]]]) -> list[dict[str, str]]:
    """Put named files in storage, to be a job's `files`. The clean-up deletes them once it has ended."""
    places = {f"{UPLOADS}/{uuid.uuid4()}": each for each in files}
    with deleted_on_error(*places):
        return [
            {"name": clean_name(name), "file": default_storage.save(place, File(file))}
            for place, (name, file) in places.items()
        ]


def unfinished_uploads(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=UPLOAD).exclude(state__in=ENDED)


@handles(UPLOAD)
def _read_upload(job: Job) -> dict[str, Any]:
    with _scratch(job) as scratch:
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
    _copy(place, path)
    return [replace(each, name=name) if each.name == path.name else each for each in sources_in([folder])]


def _copy(place: str, path: Path) -> None:
    with default_storage.open(place) as upload, path.open("wb") as copy:
        shutil.copyfileobj(upload, copy)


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
    check = _checks(project).filter(pk=check_id, state=Job.State.DONE).select_for_update().first()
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


def _checks(project: Project) -> QuerySet[Job]:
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
    with _scratch(job) as scratch, (scratch / "zip").open("w+b") as archive:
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


@contextmanager
def fetched(job: Job) -> Iterator[list[Path]]:
    """Copies of a job's `files` on this machine. Their names must be ours, not a user's."""
    with _scratch(job) as scratch:
        for upload in job.arguments["files"]:
            _copy(upload["file"], scratch / upload["name"])
        yield [scratch / upload["name"] for upload in job.arguments["files"]]


def _scratch(job: Job) -> AbstractContextManager[Path]:
    """A folder to work in. Stored files go later, in a job of their own, since a retry needs them."""
    # Before the work, so that they go even if it kills the process.
    schedule(job.project, CLEAN_UP)
    return scratch_folder()


@handles(CLEAN_UP, routine=True)
def _clean_up(cleaning: Job) -> dict[str, Any]:
    """Delete the files of ended jobs, and come back for the rest. The latest checks and exports stay."""
    project = cleaning.project
    holding = project.jobs.filter(arguments__has_key="files")
    # Looked for first, so that a job that ends meanwhile is not missed.
    if holding.filter(attempts__gt=0).exclude(state__in=ENDED).exists():
        Job.objects.create(project=project, kind=CLEAN_UP, run_after=timezone.now() + RETRY_AFTER)
    ended = holding.filter(state__in=ENDED)
    for id in list(ended.values_list("pk", flat=True)):
        with transaction.atomic():
            # Under a lock, since an import may be taking over a check's files.
            job = ended.filter(pk=id).select_for_update().first()
            if job is None or job in _checks(project).filter(state=Job.State.DONE)[:CHECKS_KEPT]:
                continue
            for upload in job.arguments.pop("files"):
                default_storage.delete(upload["file"])
            job.save(update_fields=["arguments"])
    for job in exports(project)[EXPORTS_KEPT:]:
        if job.state in ENDED:
            default_storage.delete(archive_name(job))
            job.delete()
    # Not after each batch of a long upload, whose waiting files would be listed every time.
    if not holding.exclude(state__in=ENDED).exists():
        delete_orphans()
    return {}
