"""Restoring a backup. Files go first, and then all rows in one transaction, whose end is the restore's."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotation.errors import InputError
from crowdmask.backup import archive, rows
from crowdmask.backup.archive import CHUNK, Header, Progress
from crowdmask.home import replace_secret_key
from pipeline.database.tables import Table, referred_to

# An installation is in use once either has a row.
SIGNS_OF_USE = ("auth_user", "annotation_dataset")


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    rows: int
    files: int
    # False if CROWDMASK_SECRET_KEY sets another key than the backup's, which links and API tokens depend on.
    same_key: bool


def restore(path: Path, on_progress: Progress = lambda done, total: None) -> Restored:
    _check_empty()
    header = archive.check(path, on_progress)
    tables = _tables_of(header)
    files = 0
    for files, (name, file) in enumerate(archive.entries(path, archive.FILES), 1):
        _store(name.removeprefix(archive.FILES), file)
        on_progress(files, None)
    _check_empty()
    _migrate_to(set(header.migrations))
    key_is_ours = not os.environ.get("CROWDMASK_SECRET_KEY")
    with transaction.atomic():
        loaded = _load(path, header, tables, lambda done, total: on_progress(files + done, total))
        if key_is_ours:
            replace_secret_key(settings.HOME, header.secret_key)
            # A migration may encrypt with it.
            settings.SECRET_KEY = header.secret_key
    call_command("migrate", verbosity=0, skip_checks=True)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Until it has statistics, PostgreSQL plans as if the tables were empty.
            cursor.execute("ANALYZE")
    return Restored(header.made_at, loaded, files, key_is_ours or header.secret_key == settings.SECRET_KEY)


def _check_empty() -> None:
    with connection.cursor() as cursor:
        for table in set(SIGNS_OF_USE).intersection(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise InputError(
                    "This installation already has accounts or projects. Restore into a new one: "
                    "set CROWDMASK_HOME to a new folder, or DATABASE_URL to an empty database."
                )


def _tables_of(header: Header) -> dict[str, Table]:
    """As they were when the backup was made."""
    loader = MigrationExecutor(connection).loader
    if not set(header.migrations) <= set(loader.graph.nodes):
        raise InputError(archive.NEWER)
    tables = rows.tables_of(loader.project_state(header.migrations).apps)
    if {name: sorted(rows.fields_of(table)) for name, table in tables.items()} != {
        name: sorted(columns) for name, columns in header.columns.items()
    }:
        raise InputError("This backup’s tables are not those of any version that this one can read.")
    return tables


def _store(name: str, file: IO[bytes]) -> None:
    """Storage may hold the file already, or the part that a killed restore wrote. No other is replaced."""
    if default_storage.exists(name):
        with default_storage.open(name) as there:
            if any(chunk != file.read(len(chunk)) for chunk in there.chunks(CHUNK)):
                raise InputError(f"Storage already holds another file as {name}. Restore into empty storage.")
        if not file.read(1):
            return
        default_storage.delete(name)
    content = File(file, name)
    content.size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if default_storage.save(name, content) != name:
        raise InputError(f"Storage would not keep {name} under that name.")


def _migrate_to(wanted: set[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    applied = set(executor.loader.applied_migrations).intersection(executor.loader.graph.nodes)
    if applied - wanted:
        # The tables are empty, and not every migration can be run backwards.
        with connection.schema_editor() as editor:
            for table in executor.loader.project_state(list(applied)).apps.get_models():
                editor.delete_model(table)
            executor.recorder.flush()
        executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [(step, back) for step, back in plan if (step.app_label, step.name) in wanted])


def _load(path: Path, header: Header, tables: dict[str, Table], on_progress: Progress) -> int:
    _check_empty()
    loaded = 0
    with connection.cursor() as cursor:
        # Such as the link for creating a first lead, which a server that has been started has made.
        for name in reversed(tables):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
        for entry, file in archive.entries(path, archive.ROWS):
            name = archive.table_of(entry)
            try:
                loaded += rows.load(tables[name], header.columns[name], archive.inflate(file))
                # PostgreSQL would keep a note of every reference in memory, to check it at the end.
                if connection.vendor == "postgresql" and tables[name] not in referred_to(tables[name]):
                    connection.check_constraints()
            except (DataError, IntegrityError, ValueError, msgspec.DecodeError) as error:
                raise InputError(f"Nothing was restored, as a row of {name} was refused: {error}") from error
            on_progress(loaded, None)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    return loaded
