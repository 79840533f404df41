"""Locking sheets, always in order of id, and only a few at a time so that no worker waits long."""

from collections.abc import Collection, Iterator

from annotation.batches import batches
from annotation.models import Sheet

SHEETS_AT_ONCE = 200


def lock_sheets(sheet_ids: Collection[int]) -> list[Sheet]:
    return list(Sheet.objects.filter(id__in=sheet_ids).order_by("id").select_for_update(no_key=True))


def in_batches(ids: Collection[int]) -> Iterator[list[int]]:
    return batches(sorted(set(ids)), SHEETS_AT_ONCE)
