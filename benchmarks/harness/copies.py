"""Multiplying a small project's rows inside PostgreSQL, which takes minutes where a crowd would take days."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management.color import no_style
from django.db import connection
from django.db.models import DateTimeField, Field, Max, Model, UUIDField

from annotation.models import Category, Image, Instance, Mask, Pair, Sheet
from benchmarks.harness.database import execute
from pipeline.models import Answer, Assignment, Member, Question

COPIED: tuple[type[Model], ...] = (Image, Sheet, Pair, Instance, Mask, Question, Assignment, Answer)
DAYS = 60


def multiply(copies: int, categories: int, workers: int) -> None:
    """Add copies of all the work in the database, spread over time, categories and workers.

    The first project's categories and workers must have the ids from 1.
    """
    last_ids = {
        model: model._default_manager.aggregate(last=Max("pk"))["last"]
        for model in COPIED
        if model is not Assignment
    }
    # As in LVIS, a few categories are frequent and most are rare.
    execute(f"""
        CREATE TEMPORARY TABLE copy AS SELECT k,
            floor({categories} * power(random(), 4))::int AS category,
            floor({workers} * random())::int AS member,
            interval '{DAYS} days' * (1 - k::float / {copies}) AS age
        FROM generate_series(1, {copies}) k
    """)
    ranges = {Category: categories, Member: workers}
    for model in COPIED:
        table, fields = model._meta.db_table, model._meta.local_concrete_fields
        with _without_indexes(table):
            # A nested loop keeps each copy's rows together, in order.
            execute(f"""
                INSERT INTO {table} ({", ".join(f'"{field.column}"' for field in fields)})
                SELECT {", ".join(_in_copy(field, last_ids, ranges) for field in fields)}
                FROM copy, LATERAL (SELECT * FROM template_{table} WHERE copy.k > 0 OFFSET 0) t
            """)
    for statement in connection.ops.sequence_reset_sql(no_style(), list(COPIED)):
        execute(statement)


def _in_copy(
    field: "Field[object, object]", last_ids: dict[type[Model], int], ranges: dict[type[Model], int]
) -> str:
    """The SQL for a column's value in copy `k`."""
    column = f't."{field.column}"'
    target = field.model if field.primary_key else field.related_model
    if isinstance(getattr(field, "target_field", field), UUIDField):
        return f"md5({column}::text || k)::uuid"
    if isinstance(field, DateTimeField):
        return f"{column} - age"
    if isinstance(target, type) and target in last_ids:
        return f"{column} + k::bigint * {last_ids[target]}"
    if isinstance(target, type) and target in ranges:
        return f"({column} - 1 + copy.{target.__name__.lower()}) % {ranges[target]} + 1"
    changed = {
        "name": f"k || '/' || {column}",
        "sha256": f"encode(sha256(({column} || k)::bytea), 'hex')",
        "shuffle": "random()",
    }
    return changed.get(field.name, column)


@contextmanager
def _without_indexes(table: str) -> Iterator[None]:
    """Building indexes afterwards is many times quicker. Foreign keys come back without being checked."""
    execute(f"CREATE TEMPORARY TABLE template_{table} AS SELECT * FROM {table} ORDER BY 1")
    constraints = execute(f"""
        SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid), contype FROM pg_constraint
        WHERE contype IN ('p', 'u', 'f') AND '{table}'::regclass IN (conrelid, confrelid) ORDER BY contype
    """)
    for owner, name, _, _ in constraints:
        execute(f'ALTER TABLE {owner} DROP CONSTRAINT "{name}"')
    indexes = execute(f"SELECT indexname, indexdef FROM pg_indexes WHERE tablename = '{table}'")
    for name, _ in indexes:
        execute(f'DROP INDEX "{name}"')
    yield
    for _, definition in indexes:
        execute(definition)
    for owner, name, definition, kind in reversed(constraints):
        unchecked = " NOT VALID" if kind == "f" and not definition.endswith("NOT VALID") else ""
        execute(f'ALTER TABLE {owner} ADD CONSTRAINT "{name}" {definition}{unchecked}')
