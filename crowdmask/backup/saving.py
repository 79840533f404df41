"""Making a backup while work goes on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation.errors import InputError
from crowdmask.backup import rows
from crowdmask.backup.archive import FORMAT, Header, Progress, Writer
from pipeline.files import holdings
from pipeline.files.transfers import EXPORT
from pipeline.models import Job, Project

MOST_TRIES = 5


@dataclass(frozen=True)
class Saved:
    made_at: datetime
    rows: int
    files: int
    bytes: int
    # Files that rows name and storage had already lost.
    missing: list[str]


def back_up(path: Path, on_progress: Progress = lambda done, total: None) -> Saved:
    if path.exists():
        raise InputError(f"{path} already exists. Give the backup a new name.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    for _ in range(MOST_TRIES):
        # Only its owner can read a temporary file.
        with NamedTemporaryFile(
            dir=path.parent, prefix=".crowdmask-", suffix=".partial", delete=False
        ) as file:
            try:
                saved = _write(file, on_progress)
                if not _deleted_meanwhile(saved.missing):
                    file.flush()
                    os.fsync(file.fileno())
                    Path(file.name).rename(path)
                    return saved
            finally:
                Path(file.name).unlink(missing_ok=True)
    raise InputError(
        "Files kept being deleted before they could be copied. Try again when uploads have ended."
    )


def _write(file: IO[bytes], on_progress: Progress) -> Saved:
    tables = rows.tables_of(apps)
    missing: list[str] = []

    def copy(names: Iterable[str]) -> None:
        for name in names:
            try:
                stored = default_storage.open(name)
            except FileNotFoundError:
                missing.append(name)
                continue
            with stored:
                archive.add_file(name, stored.size, stored)
            on_progress(archive.contents.rows + archive.contents.files, None)

    with TemporaryFile("w+", encoding="utf-8", dir=settings.FILE_UPLOAD_TEMP_DIR) as lasting:
        with _one_moment():
            header = Header(
                format=FORMAT,
                made_at=timezone.now(),
                migrations=sorted(MigrationRecorder(connection).applied_migrations()),
                columns={name: list(rows.fields_of(table)) for name, table in tables.items()},
                secret_key=settings.SECRET_KEY,
            )
            archive = Writer(file, header)
            projects = list(Project.objects.all())
            # First, as they are soon deleted.
            copy([name for project in projects for name in holdings.uploads(project)])
            for name, table in tables.items():
                kept = table._base_manager.all()
                if table is Job:
                    # Their files are left out, so they would offer a download that fails.
                    kept = kept.exclude(kind=EXPORT, state=Job.State.DONE)
                for batch in rows.dump(kept):
                    archive.add_rows(name, batch)
                    on_progress(archive.contents.rows + archive.contents.files, None)
            for project in projects:
                lasting.writelines(f"{name}\n" for name in holdings.lasting_files(project))
        # These never change, so the database need not hold the moment while they are copied.
        lasting.seek(0)
        copy(line.removesuffix("\n") for line in lasting)
    archive.seal()
    return Saved(header.made_at, archive.contents.rows, archive.contents.files, file.tell(), missing)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Not `atomic`, which on SQLite would keep every writer out."""
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _deleted_meanwhile(missing: list[str]) -> bool:
    """A file that no row names any longer was not lost. A later moment does without it."""
    gone = set(missing)
    for project in Project.objects.all() if gone else ():
        gone.difference_update(chain(holdings.uploads(project), holdings.lasting_files(project)))
    return bool(gone)
