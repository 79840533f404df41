"""All hand-written SQL, for PostgreSQL and SQLite alike. It is here because every answer runs it."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any
from uuid import UUID

from django.db import connections
from django.db.models import Field, Model, Q, QuerySet

from annotation.models import Instance, Mask
from pipeline.models import Assignment, Member, Question

# Under the limit on parameters in both databases.
MOST_PARAMETERS = 30_000


def save(rows: Sequence[Model]) -> None:
    """Insert or overwrite whole rows of one model in one statement, and fill in new ids.

    A row that exists must have been read under a lock that is still held.
    """
    if not rows:
        return
    fields = _fields(type(rows[0]))
    per_statement = MOST_PARAMETERS // len(fields)
    for start in range(0, len(rows), per_statement):
        _upsert(rows[start : start + per_statement], fields)


def _upsert(rows: Sequence[Model], fields: Sequence[Field[Any, Any]]) -> None:
    database = connections["default"]
    next_id = "DEFAULT" if database.vendor == "postgresql" else "NULL"
    # New rows go last, where they take the highest ids in order.
    new = [row for row in rows if row.pk is None]
    tuples, parameters = [], []
    for row in [row for row in rows if row.pk is not None] + new:
        given = fields[1:] if row.pk is None else fields
        tuples.append(f"({next_id if row.pk is None else '%s'}{', %s' * (len(fields) - 1)})")
        parameters += [field.get_db_prep_save(getattr(row, field.attname), database) for field in given]
    head, tail = _upsert_around(type(rows[0]))
    with database.cursor() as cursor:
        cursor.execute(f"{head} {', '.join(tuples)} {tail}", parameters)
        returned = [id for (id,) in cursor.fetchall()]
    if new:
        for row, id in zip(new, sorted(set(returned) - {row.pk for row in rows}), strict=True):
            row.pk = id
    for row in rows:
        row._state.adding = False


@cache
def _fields(model: type[Model]) -> list[Field[Any, Any]]:
    return sorted(model._meta.concrete_fields, key=lambda field: not field.primary_key)


@cache
def _upsert_around(model: type[Model]) -> tuple[str, str]:
    key, *others = (f'"{field.column}"' for field in _fields(model))
    updates = ", ".join(f"{column} = excluded.{column}" for column in others)
    return (
        f'INSERT INTO "{model._meta.db_table}" ({key}, {", ".join(others)}) VALUES',
        f"ON CONFLICT ({key}) DO UPDATE SET {updates} RETURNING {key}",
    )


def instances_and_masks(pair_ids: Collection[int | None]) -> tuple[dict[int | None, Instance], list[Mask]]:
    """These pairs' instances by id, and their visible masks from oldest to newest."""
    instances: dict[int | None, Instance] = {}
    masks = []
    for row in (
        Instance.objects.filter(pair__in=pair_ids)
        .order_by("masks__id")
        .values_list(
            "id",
            "pair",
            "x",
            "y",
            "masks__id",
            "masks__status",
            "masks__segmentation",
            "masks__area",
            "masks__bbox",
            "masks__crowd",
        )
    ):
        id, pair_id, x, y, mask_id, status, segmentation, area, bbox, crowd = row
        instances[id] = Instance(id=id, pair_id=pair_id, x=x, y=y)
        if mask_id:
            masks.append(
                Mask(
                    id=mask_id,
                    instance_id=id,
                    status=status,
                    segmentation=segmentation,
                    area=area,
                    bbox=bbox,
                    crowd=crowd,
                )
            )
    return instances, masks


def lock_assignments(member: Member, named: Collection[UUID]) -> list[Assignment]:
    return list(
        Assignment.objects.filter(Q(id__in=named) | Q(state="leased"), member=member)
        .select_related("question__sheet__image")
        .select_for_update(of=("question__sheet", "question", "self"), no_key=True)
        .order_by("question__sheet", "question")
    )


def lock_first(questions: QuerySet[Question], count: int) -> list[Question]:
    return list(
        questions.select_related("sheet__image", "category")
        .select_for_update(of=("self",), no_key=True, skip_locked=True)
        .order_by("sheet", "id")[:count]
    )
