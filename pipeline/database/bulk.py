"""Inserting rows from plain values. Making a model instance for each would take longer than storing it."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from types import SimpleNamespace
from typing import Any

from django.db.models import Model

from pipeline.database.rows import database, on_postgresql, run

Rows = Sequence[Sequence[Any]]
# SQLite keeps compiled statements, so long ones of many lengths would cost both time and memory.
ROWS_AT_ONCE = 100


def insert(model: type[Model], columns: Sequence[str], rows: Rows, **fixed: Any) -> list[int]:
    """The new ids, in order. Other columns are `fixed` or take their defaults. JSON is given as text."""
    if not rows:
        return []
    key, *fields = model._meta.local_concrete_fields
    others = {each.column: each.get_default() for each in fields if each.column not in columns} | fixed
    names = ", ".join(f'"{name}"' for name in (*columns, *others))
    write = _copy if on_postgresql() else _insert
    return write(model._meta.db_table, str(key.column), names, rows, list(others.values()))


def _insert(table: str, key: str, names: str, rows: Rows, same: list[Any]) -> list[int]:
    one_row = f"({', '.join(['%s'] * (len(rows[0]) + len(same)))})"
    ids: list[int] = []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[start : start + ROWS_AT_ONCE]
        statement = (
            f'INSERT INTO "{table}" ({names}) VALUES {", ".join([one_row] * len(some))} RETURNING "{key}"'
        )
        ids += sorted(id for (id,) in run(statement, [value for row in some for value in (*row, *same)]))
    return ids


def _copy(table: str, key: str, names: str, rows: Rows, same: list[Any]) -> list[int]:
    """COPY spares PostgreSQL parsing the values as SQL. It returns nothing, so the ids are drawn first."""
    drawing = "SELECT nextval((SELECT pg_get_serial_sequence(%s, %s)::regclass)) FROM generate_series(1, %s)"
    ids = sorted(id for (id,) in run(drawing, [table, key, len(rows)]))
    columns = [map(str, ids), *map(_cells, zip(*rows, strict=True)), *(repeat(_cell(each)) for each in same)]
    lines = map("\t".join, zip(*columns, strict=False))
    # A few at a time, so that PostgreSQL stores some while the next are written out.
    content = SimpleNamespace(read=lambda _: "\n".join([*islice(lines, ROWS_AT_ONCE), ""]).encode())
    with database().cursor() as cursor, database().wrap_database_errors:
        cursor.copy_expert(f'COPY "{table}" ("{key}", {names}) FROM STDIN', content)
    return ids


def _cells(column: Sequence[object]) -> Iterator[str]:
    return map(str if set(map(type, column)) <= {int, float, bool} else _cell, column)


def _cell(value: object) -> str:
    """A value in COPY's text format."""
    if isinstance(value, str):
        return value.replace("\\", r"\\").replace("\t", r"\t").replace("\n", r"\n").replace("\r", r"\r")
    return r"\N" if value is None else str(value)
