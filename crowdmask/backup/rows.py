"""Rows as lines of JSON that mean the same in every database."""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import msgspec
from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, JSONField, QuerySet, TextField
from django.db.models.functions import Cast

from pipeline.database.tables import Table, parents_first

# Sessions would let a backup's reader sign in. Django makes the others again.
LEFT_OUT = ("sessions.Session", "contenttypes.ContentType", "auth.Permission")
READ_AT_ONCE = 1000
BATCH_BYTES = 2 * 2**20
# The kinds of field whose values JSON holds as text.
TYPES: dict[str, Any] = {
    "BinaryField": bytes,
    "DateField": date,
    "DateTimeField": datetime,
    "DecimalField": Decimal,
    "UUIDField": UUID,
}


def tables_of(apps: Apps) -> dict[str, Table]:
    """By name, in an order in which they can be filled."""
    kept = (table for table in apps.get_models() if table._meta.label not in LEFT_OUT)
    return {table._meta.db_table: table for table in parents_first(kept)}


def fields_of(table: Table) -> dict[str, "Field[Any, Any]"]:
    """By column, with the key first."""
    fields = sorted(table._meta.local_fields, key=lambda field: (not field.primary_key, field.name))
    return {str(field.column): field for field in fields}


def dump(rows: QuerySet[Any]) -> Iterator[list[bytes]]:
    """In batches. JSON fields stay text, which is quick and keeps their null apart from SQL's."""
    values = [
        Cast(field.name, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields_of(rows.model).values()
    ]
    ordered = rows.order_by("pk").values_list(*values)
    rest, size = ordered, 0
    lines: list[bytes] = []
    while page := list(rest[:READ_AT_ONCE]):
        for line in map(msgspec.json.encode, page):
            lines.append(line)
            size += len(line)
            if size > BATCH_BYTES:
                yield lines
                lines, size = [], 0
        rest = ordered.filter(pk__gt=page[-1][0])
    if lines:
        yield lines


def load(table: Table, columns: list[str], lines: bytes) -> int:
    """Insert a batch as it is. Saving models would stamp new times on them."""
    by_column = fields_of(table)
    fields = [by_column[column] for column in columns]
    types = [TYPES.get(getattr(field, "target_field", field).get_internal_type()) for field in fields]
    row_type = tuple[*(each | None if each else Any for each in types)]  # type: ignore[misc, valid-type]
    rows = [list(row) for row in msgspec.json.Decoder(row_type).decode_lines(lines)]
    database = connections[DEFAULT_DB_ALIAS]
    for at, field in enumerate(fields):
        if types[at]:
            for row in rows:
                row[at] = field.get_db_prep_value(row[at], database)
    quote = connection.ops.quote_name
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    one_row = f"({', '.join(['%s'] * len(columns))})"
    step = max(1, min(READ_AT_ONCE, connection.ops.bulk_batch_size(fields, rows)))
    with connection.cursor() as cursor:
        for at in range(0, len(rows), step):
            some = rows[at : at + step]
            cursor.execute(
                insert + ", ".join([one_row] * len(some)), [value for row in some for value in row]
            )
    return len(rows)
