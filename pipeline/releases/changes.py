"""What changed between two releases, from their ledgers, with one image in memory at a time."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from pipeline.releases.census import Entry, Term

KINDS = ("added", "removed", "changed")
COLUMNS = ("what", "name", "change", "split before", "split now", *(f"masks {kind}" for kind in KINDS))
# A first release is compared with this.
EMPTY_LEDGER = [b"{}"]


def compare(
    old: Iterable[bytes], new: Iterable[bytes], placed: Mapping[int, str], write_row: Callable[..., object]
) -> dict[str, Any]:
    """Count the changes, and write a row for each. `placed` is each image's split when last released."""
    old, new = iter(old), iter(new)
    terms_before, terms = (msgspec.json.decode(next(each), type=dict[int, Term]) for each in (old, new))
    categories = _differences(terms_before, terms)
    for kind, numbers in categories.items():
        for number in numbers:
            write_row(["category", (terms.get(number) or terms_before[number]).name, kind])
    images: Counter[str] = Counter()
    masks: Counter[str] = Counter()
    for before, now in _side_by_side(old, new):
        if before == now:
            continue
        image = now or before
        assert image
        found = _differences(before.masks if before else {}, now.masks if now else {})
        counts = {kind: len(keys) for kind, keys in found.items()}
        masks.update(counts)
        kind = "changed" if before and now else "added" if now else "removed"
        images[kind] += 1
        was = placed.get(image.id, "")
        images["moved"] += was not in ("", image.split)
        write_row(["image", image.name, kind, was, now.split if now else "", *counts.values()])
    return {
        "images": {kind: images[kind] for kind in KINDS},
        "masks": {kind: masks[kind] for kind in KINDS},
        "categories": {kind: len(categories[kind]) for kind in KINDS},
        "moved": images["moved"],
    }


def _differences(old: Mapping[Any, object], new: Mapping[Any, object]) -> dict[str, list[Any]]:
    return {
        "added": [key for key in new if key not in old],
        "removed": [key for key in old if key not in new],
        "changed": [key for key in new if key in old and old[key] != new[key]],
    }


def _side_by_side(old: Iterator[bytes], new: Iterator[bytes]) -> Iterator[tuple[Entry | None, Entry | None]]:
    decode = msgspec.json.Decoder(Entry).decode
    merged = heapq.merge(
        ((entry.id, "old", entry) for entry in map(decode, old)),
        ((entry.id, "new", entry) for entry in map(decode, new)),
    )
    for _, rows in groupby(merged, itemgetter(0)):
        sides = {side: entry for _, side, entry in rows}
        yield sides.get("old"), sides.get("new")
