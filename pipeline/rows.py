"""Moving models to and from hand-written SQL, at a fraction of the cost of compiling a queryset."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import DateTimeField, JSONField, Model, UUIDField

Converter = Callable[[Any, Any, BaseDatabaseWrapper], Any]

# Longer lists come in too many sizes to be worth keeping a plan for each.
MOST_PREPARED_PARAMETERS = 60
_PREPARED = WeakKeyDictionary[Any, dict[str, str]]()


def database() -> BaseDatabaseWrapper:
    return connections["default"]


def run(statement: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    connection = database()
    with connection.cursor() as cursor:
        # Planning these statements takes PostgreSQL longer than running them. The setting is Django's way to
        # say that a pooler stands in between, and then nothing can be kept on a connection.
        may_prepare = connection.vendor == "postgresql" and not connection.settings_dict.get(
            "DISABLE_SERVER_SIDE_CURSORS"
        )
        if may_prepare and len(parameters) <= MOST_PREPARED_PARAMETERS:
            statement = _prepared(statement, len(parameters), cursor)
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


def _prepared(statement: str, parameters: int, cursor: CursorWrapper) -> str:
    """The statement that runs this one's plan on the cursor's connection."""
    known = _PREPARED.setdefault(cursor.db.connection, {})
    if not known:
        cursor.execute("SET plan_cache_mode = force_generic_plan")
    if statement not in known:
        name = f"crowdmask_{len(known)}"
        cursor.execute(f"PREPARE {name} AS {statement % tuple(f'${n + 1}' for n in range(parameters))}")
        known[statement] = f"EXECUTE {name} ({', '.join(['%s'] * parameters)})"
    return known[statement]


def columns(tables: Mapping[str, type[Model]]) -> str:
    """Every column of these models, each under its alias."""
    return ", ".join(
        f'{alias}."{field.column}"'
        for alias, model in tables.items()
        for field in model._meta.local_concrete_fields
    )


def read(statement: str, parameters: Sequence[Any], models: Sequence[type[Model]]) -> Iterator[list[Any]]:
    """For each row of a statement that selects `columns`, one instance per model, or None where a join found
    none.
    """
    connection = database()
    for row in run(statement, parameters):
        start, instances = 0, []
        for model in models:
            names, converters = _layout(model)
            values = list(row[start : start + len(names)])
            start += len(names)
            for index, column, convert in converters:
                values[index] = convert(values[index], column, connection)
            instances.append(
                model.from_db(connection.alias, names, values) if values[0] is not None else None
            )
        yield instances


@cache
def _layout(model: type[Model]) -> tuple[list[str], list[tuple[int, Any, Converter]]]:
    fields, connection = model._meta.local_concrete_fields, database()
    converters = []
    for index, field in enumerate(fields):
        column = field.cached_col
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
            converters.append((index, column, convert))
    return [field.attname for field in fields], converters


def values_of(row: Model, connection: BaseDatabaseWrapper) -> list[Any]:
    """The row's columns as the database takes them, its primary key first."""
    return [
        prepare(getattr(row, name), connection) if prepare else getattr(row, name)
        for name, prepare in _preparers(type(row))
    ]


@cache
def _preparers(model: type[Model]) -> list[tuple[str, Callable[[Any, BaseDatabaseWrapper], Any] | None]]:
    """Numbers and text go to the database as they are."""
    return [
        (field.attname, field.get_db_prep_save if _is_rich(field) else None)
        for field in model._meta.local_concrete_fields
    ]


def _is_rich(field: Any) -> bool:
    return isinstance(getattr(field, "target_field", field), (DateTimeField, JSONField, UUIDField))
