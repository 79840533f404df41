"""Inserting rows from plain values. Making a model instance for each would take longer than storing it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model

from pipeline.rows import run

# SQLite keeps compiled statements, so long ones of many lengths would cost both time and memory.
ROWS_AT_ONCE = 100


def insert(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], **fixed: Any
) -> list[int]:
    """The new ids, in order. Other columns are `fixed` or take their defaults. JSON is given as text."""
    key, *fields = model._meta.local_concrete_fields
    others = {each.column: each.get_default() for each in fields if each.column not in columns} | fixed
    names = ", ".join(f'"{name}"' for name in (*columns, *others))
    one_row = f"({', '.join(['%s'] * len(fields))})"
    same = list(others.values())
    ids: list[int] = []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[start : start + ROWS_AT_ONCE]
        values = ", ".join([one_row] * len(some))
        statement = f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES {values} RETURNING "{key.column}"'
        ids += sorted(id for (id,) in run(statement, [value for row in some for value in (*row, *same)]))
    return ids
