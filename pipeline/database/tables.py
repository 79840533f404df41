"""How tables depend on each other."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from django.db.models import Model

Table = type[Model]


def referred_to(table: Table) -> list[Table]:
    fields = table._meta.local_fields
    return [field.related_model for field in fields if isinstance(field.related_model, type)]


def parents_first(tables: Iterable[Table]) -> list[Table]:
    """Each table comes after the others that it refers to."""
    graph = {table: [each for each in referred_to(table) if each is not table] for table in tables}
    return [table for table in TopologicalSorter(graph).static_order() if table in graph]
