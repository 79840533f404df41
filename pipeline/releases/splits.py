"""Which split each image is in. Near-duplicates share one, and a released image keeps its own."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import NamedTuple

from annotation.errors import InputError
from annotation.export import SPLITS
from annotation.export.base import TRAIN

DEFAULT_SHARES = dict(zip(SPLITS, (80, 10, 10), strict=True))


class Candidate(NamedTuple):
    id: int
    # Its photo's hash or else its name, so that the order in which images were added does not matter.
    key: str
    group: int | None
    finished: bool


class Placed(NamedTuple):
    id: int
    group: int | None
    split: str


def check_shares(shares: Mapping[str, int]) -> None:
    if set(shares) != set(SPLITS):
        raise InputError(f"Give a share for each of {', '.join(SPLITS)}.")
    if min(shares.values()) < 0 or sum(shares.values()) != 100:
        given = "/".join(str(shares[split]) for split in SPLITS)
        raise InputError(f"The shares must be percentages that add up to 100, and {given} are not.")


def assign(
    images: Iterable[Candidate], placed: Iterable[Placed], shares: Mapping[str, int], seed: int
) -> dict[int, str]:
    """The split of every image, by id. `placed` is all that were ever released, left out since or not."""
    groups: dict[int, list[Candidate]] = defaultdict(list)
    for image in images:
        groups[image.group or image.id].append(image)
    splits: dict[int, str] = {}
    for each in placed:
        group = each.group or each.id
        # Where splits meet, the one that models have seen more of wins, so nothing seen is ever held out.
        splits[group] = min(each.split, splits.get(group, each.split), key=SPLITS.index)
    # Most formats hold only finished images, so those are shared out among themselves.
    finished = {group for group, members in groups.items() if any(each.finished for each in members)}
    for alike in (finished, groups.keys() - finished):
        new = {group: groups[group] for group in alike if group not in splits}
        splits |= _deal(new, shares, seed)
        if new and shares[TRAIN] and not any(splits.get(group) == TRAIN for group in alike | finished):
            splits[max(new, key=lambda group: (len(new[group]), _draw(seed, new[group])))] = TRAIN
    return {image.id: splits[group] for group, members in groups.items() for image in members}


def _deal(groups: dict[int, list[Candidate]], shares: Mapping[str, int], seed: int) -> dict[int, str]:
    """Shuffle the groups and cut the line at the shares.

    The cuts move by a random part of one group, so images that come one to a release are shared out too.
    """
    if not groups:
        return {}
    order = sorted(groups, key=lambda group: _draw(seed, groups[group]))
    offset = _draw(f"{seed} offset", groups[order[0]])
    total = sum(map(len, groups.values()))
    ends = list(zip(SPLITS, accumulate(shares[split] for split in SPLITS), strict=True))
    splits, before = {}, 0
    for group in order:
        place = 100 * (before + offset * len(groups[group])) / total
        splits[group] = next(split for split, end in ends if place < end)
        before += len(groups[group])
    return splits


def _draw(seed: int | str, members: list[Candidate]) -> float:
    """From 0 to just under 1."""
    digest = hashlib.sha256(f"{seed} {min(each.key for each in members)}".encode()).digest()
    return int.from_bytes(digest[:4]) / 2**32
