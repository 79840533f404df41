"""Finding the picture that an annotation file names. Nothing ambiguous is guessed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Protocol, TypeVar

from annotation.errors import InputError
from annotation.sources import clean_name


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Named = TypeVar("Named", bound=HasName)


def by_file_name(things: Iterable[Named]) -> dict[str, list[Named]]:
    index = defaultdict(list)
    for thing in things:
        index[_file_name(thing.name)].append(thing)
    return index


def named(path: str, index: Mapping[str, list[Named]]) -> Named | None:
    """The thing of that file name. Among several, the one whose folders agree."""
    candidates = index.get(_file_name(path), [])
    if len(candidates) > 1:
        wanted = f"/{clean_name(path)}"
        agreeing = [each for each in candidates if f"/{each.name}" == wanted] or [
            each
            for each in candidates
            if wanted.endswith(f"/{each.name}") or f"/{each.name}".endswith(wanted)
        ]
        if len(agreeing) != 1:
            raise InputError(f"{path} could be {candidates[0].name} or {candidates[1].name}.")
        return agreeing[0]
    return next(iter(candidates), None)


def _file_name(path: str) -> str:
    return clean_name(path).rpartition("/")[2].casefold()
