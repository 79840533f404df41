"""Paging a list of any length by key, so that its last page costs what its first does.

Show the result with `{% include "parts/key_pager.html" %}`, where it is called `page`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

M = TypeVar("M", bound=Model)
T = TypeVar("T")
# Above every id, and within both databases' integers.
BEYOND = 2**62


@dataclass
class KeyPage(Generic[T]):
    rows: list[T]
    # The keys that the pages on either side start from, where there are such pages.
    before: int | None = None
    after: int | None = None

    def __iter__(self) -> Iterator[T]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def page_by_key(
    request: HttpRequest, rows: QuerySet[M], size: int, *, key: str = "pk", newest_first: bool = False
) -> KeyPage[M]:
    """The page that the query's `after`, `before` or `last` asks for. `key` is a unique whole number."""

    def fetch(start: int | None, rising: bool, count: int) -> list[M]:
        beyond = {} if start is None else {f"{key}__{'gt' if rising else 'lt'}": start}
        return list(rows.filter(**beyond).order_by(key if rising else f"-{key}")[:count])

    return page_from(request, fetch, lambda row: getattr(row, key), size, newest_first=newest_first)


def page_from(
    request: HttpRequest,
    fetch: Callable[[int | None, bool, int], list[T]],
    key_of: Callable[[T], Any],
    size: int,
    *,
    newest_first: bool = False,
) -> KeyPage[T]:
    """`fetch(start, rising, count)` gives the rows beyond a key, nearest first."""
    after, before = _number(request, "after"), _number(request, "before")
    backwards = before is not None or "last" in request.GET
    start = before if backwards else after
    found = fetch(start, backwards == newest_first, size + 1)
    more = len(found) > size
    if start is not None and (not found or (backwards and not more)):
        # The list ends sooner than it did, or this is the first page: show a full one from that end.
        backwards, start = not backwards, None
        found = fetch(None, backwards == newest_first, size + 1)
        more = len(found) > size
    rows = found[:size][::-1] if backwards else found[:size]
    earlier, later = (more, start is not None) if backwards else (start is not None, more)
    return KeyPage(rows, key_of(rows[0]) if earlier else None, key_of(rows[-1]) if later else None)


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")[:20]
    return min(int(text), BEYOND) if text.isdecimal() else None
