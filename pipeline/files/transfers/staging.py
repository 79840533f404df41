"""A job's files: putting them in storage, and bringing them to the machine that runs it."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage

from annotation.sources import clean_name
from pipeline.background.jobs import schedule
from pipeline.background.scratch import deleted_on_error, scratch_folder
from pipeline.files.orphans import UPLOADS
from pipeline.models import Job

CLEAN_UP = "clean_up"


def stored(files: Iterable[tuple[str, IO[bytes]]]) -> list[dict[str, str]]:
    """Put named files in storage, to be a job's `files`. The clean-up deletes them once it has ended."""
    places = {f"{UPLOADS}/{uuid.uuid4()}": each for each in files}
    with deleted_on_error(*places):
        return [
            {"name": clean_name(name), "file": default_storage.save(place, File(file))}
            for place, (name, file) in places.items()
        ]


@contextmanager
def fetched(job: Job) -> Iterator[list[Path]]:
    """Copies of a job's `files` on this machine. Their names must be ours, not a user's."""
    with working_folder(job) as scratch:
        for upload in job.arguments["files"]:
            copy_out(upload["file"], scratch / upload["name"])
        yield [scratch / upload["name"] for upload in job.arguments["files"]]


def copy_out(place: str, path: Path) -> None:
    with default_storage.open(place) as upload, path.open("wb") as copy:
        shutil.copyfileobj(upload, copy)


def working_folder(job: Job) -> AbstractContextManager[Path]:
    """A folder to work in. Stored files go later, in a job of their own, since a retry needs them."""
    # Before the work, so that they go even if it kills the process.
    schedule(job.project, CLEAN_UP)
    return scratch_folder()
