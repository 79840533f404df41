"""Moving models to and from hand-written SQL, at a fraction of the cost of compiling a queryset."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import DateTimeField, JSONField, Model, UUIDField
from django.db.models.base import ModelState

Conversion = Callable[[Any], Any]

# Longer lists come in too many sizes to be worth keeping a plan for each.
MOST_PREPARED_PARAMETERS = 60
# A plan made while a table was tiny scans all of it. So plans are dropped after this many runs at first, and
# then ever less often.
FIRST_REPLAN, RAREST_REPLAN = 200, 10_000


@dataclass
class _Plans:
    """What one connection has prepared."""

    calls: dict[str, str]
    runs: int = 0
    replan_at: int = FIRST_REPLAN

    def are_stale(self) -> bool:
        self.runs += 1
        if stale := self.runs >= self.replan_at:
            self.replan_at += min(self.runs, RAREST_REPLAN)
        return stale


_PLANS = WeakKeyDictionary[Any, _Plans]()


def database() -> BaseDatabaseWrapper:
    return connections["default"]


@cache
def on_postgresql() -> bool:
    return database().vendor == "postgresql"


def run(statement: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    connection = database()
    # This setting is Django's way to say that a pooler stands in between, so a connection can keep nothing.
    pooled = connection.settings_dict.get("DISABLE_SERVER_SIDE_CURSORS")
    with connection.cursor() as cursor:
        if on_postgresql() and not pooled and 0 < len(parameters) <= MOST_PREPARED_PARAMETERS:
            _run_prepared(statement, parameters, cursor)
        else:
            cursor.execute(statement, parameters)
        return list(cursor.fetchall())


def _run_prepared(statement: str, parameters: Sequence[Any], cursor: CursorWrapper) -> None:
    """Run this statement's stored plan. Planning takes PostgreSQL longer than running."""
    plans = _PLANS.get(cursor.db.connection)
    if plans is None:
        # A plan that only looks costly would otherwise be compiled on every run.
        cursor.execute("SET plan_cache_mode = force_generic_plan; SET jit = off")
        plans = _PLANS[cursor.db.connection] = _Plans({})
    if statement not in plans.calls:
        name, numbered = f"crowdmask_{len(plans.calls)}", (f"${n + 1}" for n in range(len(parameters)))
        cursor.execute(f"PREPARE {name} AS {statement % tuple(numbered)}")
        plans.calls[statement] = f"EXECUTE {name} ({', '.join(['%s'] * len(parameters))})"
    cursor.execute(("DISCARD PLANS; " if plans.are_stale() else "") + plans.calls[statement], parameters)


def columns(tables: Mapping[str, type[Model]]) -> str:
    """Every column of these models, each under its alias."""
    return ", ".join(
        f'{alias}."{field.column}"'
        for alias, model in tables.items()
        for field in model._meta.local_concrete_fields
    )


def read(statement: str, parameters: Sequence[Any], models: Sequence[type[Model]]) -> Iterator[list[Any]]:
    """For each row of a statement that selects `columns`, an instance per model; None if unjoined."""
    for row in run(statement, parameters):
        start, instances = 0, []
        for model in models:
            end = start + len(_names(model))
            instances.append(None if row[start] is None else _instance(model, row[start:end]))
            start = end
        yield instances


def _instance(model: type[Model], values: Sequence[Any]) -> Model:
    """Made as pickle makes one, without the constructor's work on every field."""
    fields = dict(zip(_names(model), values, strict=True))
    for name, convert in _readers(model):
        if fields[name] is not None:
            fields[name] = convert(fields[name])
    instance = model.__new__(model)
    instance.__dict__ = fields
    instance._state = ModelState()
    instance._state.adding, instance._state.db = False, "default"
    return instance


def values_of(row: Model) -> list[Any]:
    """The row's columns as the database takes them, its primary key first."""
    values = [getattr(row, name) for name in _names(type(row))]
    for index, convert in _writers(type(row)):
        if values[index] is not None:
            values[index] = convert(values[index])
    return values


@cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.local_concrete_fields]


@cache
def _readers(model: type[Model]) -> list[tuple[str, Conversion]]:
    readers: list[tuple[str, Conversion]] = []
    for field in model._meta.local_concrete_fields:
        if isinstance(field, JSONField):
            readers.append((field.attname, msgspec.json.decode))
        for convert in database().ops.get_db_converters(field.cached_col):
            readers.append(
                (field.attname, partial(convert, expression=field.cached_col, connection=database()))
            )
    return readers


@cache
def _writers(model: type[Model]) -> list[tuple[int, Conversion]]:
    """Numbers and text go to either database as they are, and so do times and UUIDs to PostgreSQL."""
    writers: list[tuple[int, Conversion]] = []
    for index, field in enumerate(model._meta.local_concrete_fields):
        if isinstance(field, JSONField):
            writers.append((index, lambda value: msgspec.json.encode(value).decode()))
        elif (
            isinstance(getattr(field, "target_field", field), DateTimeField | UUIDField)
            and not on_postgresql()
        ):
            writers.append((index, partial(field.get_db_prep_save, connection=database())))
    return writers
