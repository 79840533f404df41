"""Reading a folder of real votes: votes.csv (item, worker, answer) and truth.csv (item, truth)."""

import csv
import io
import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotation.errors import InputError
from annotation.formats.terms import match_key

SEPARATORS = ",;\t|"
YES, NO = ("1", "1.0", "1,0", "true", "yes"), ("0", "0.0", "0,0", "false", "no")


@dataclass(frozen=True)
class VoteSet:
    # Both hold only the items that have votes and a truth.
    truth: dict[str, bool]
    by_worker: dict[str, dict[str, bool]]
    votes_without_truth: int


def read_vote_set(folder: Path) -> VoteSet:
    truth: dict[str, bool] = {}
    for place, (item,), value in _table(folder / "truth.csv", "item", "truth"):
        if truth.setdefault(item, value) != value:
            raise InputError(f"{place} contradicts an earlier truth for item “{item}”.")
    by_worker = defaultdict[str, dict[str, bool]](dict)
    without_truth = 0
    for _, (item, worker), value in _table(folder / "votes.csv", "item", "worker", "answer"):
        if item in truth:
            # As in the product, a worker's first answer is the one that counts.
            by_worker[worker].setdefault(item, value)
        else:
            without_truth += 1
    if not by_worker:
        raise InputError(f"{folder}: no item in votes.csv is also in truth.csv.")
    voted = {item for answers in by_worker.values() for item in answers}
    return VoteSet(
        {item: truth[item] for item in sorted(voted)}, dict(sorted(by_worker.items())), without_truth
    )


def _table(path: Path, *headings: str) -> Iterator[tuple[str, list[str], bool]]:
    """Each row's place, its names, and the yes or no under the last heading."""
    data = path.read_bytes()
    try:
        text = unicodedata.normalize("NFKC", data.decode(json.detect_encoding(data)))
        rows = next(filter(None, (_below_header(text, each, headings) for each in SEPARATORS)), None)
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} cannot be read. Save it as “CSV UTF-8”. ({error})") from error
    if not rows:
        raise InputError(f"{path} needs rows under a header with the columns {', '.join(headings)}.")
    for line, cells in rows:
        place = f"{path}, line {line}"
        if not all(cells):
            raise InputError(f"{place} has no {headings[cells.index('')]}.")
        *names, value = cells
        if value.lower() not in YES + NO:
            raise InputError(f"{place}: the {headings[-1]} must be 1 or 0, not “{value}”.")
        yield place, names, value.lower() in YES


def _below_header(text: str, separator: str, headings: tuple[str, ...]) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for header in reader:
        keys = [match_key(cell) for cell in header]
        if set(headings) <= set(keys):
            columns = [keys.index(heading) for heading in headings]
            return [
                (reader.line_num, [row[column].strip() if column < len(row) else "" for column in columns])
                for row in reader
                if "".join(row).strip() and row != header
            ]
    return []
