"""Cutting a list into pages. Templates call the result `page`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.paginator import Page, Paginator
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
    """For parts/key_pager.html, and a list of any length: its last page costs what its first does.

    The query's `after`, `before` or `last` picks the page. `key` is a unique whole number.
    """

    def fetch(start: int | None, backwards: bool) -> list[M]:
        """The rows beyond a key, nearest first, with one to spare that shows whether there are more."""
        rising = backwards == newest_first
        beyond = {} if start is None else {f"{key}__{'gt' if rising else 'lt'}": start}
        return list(rows.filter(**beyond).order_by(key if rising else f"-{key}")[: size + 1])

    after, before = _number(request, "after"), _number(request, "before")
    backwards = before is not None or "last" in request.GET
    start = before if backwards else after
    found = fetch(start, backwards)
    if start is not None and (not found or (backwards and len(found) <= size)):
        # The list ends sooner than it did, or this is the first page: show a full one from that end.
        backwards, start = not backwards, None
        found = fetch(None, backwards)
    more = len(found) > size
    shown = found[:size][::-1] if backwards else found[:size]
    earlier, later = (more, start is not None) if backwards else (start is not None, more)
    return KeyPage(
        shown, getattr(shown[0], key) if earlier else None, getattr(shown[-1], key) if later else None
    )


def page_by_number(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    """For parts/pager.html. It counts the rows, so it is only for short lists."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")[:20]
    return min(int(text), BEYOND) if text.isdecimal() else None
