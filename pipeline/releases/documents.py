"""Text for people: a datasheet's sections as Markdown, and tables for spreadsheets."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from pipeline.wording import inert


class Section(Struct):
    """Plain text throughout, so that each way of showing it does its own escaping."""

    title: str
    paragraphs: list[str]
    columns: list[str] = []
    rows: list[list[str]] = []


def markdown(title: str, sections: Iterable[Section]) -> str:
    blocks = [f"# {_escaped(title)}"]
    for section in sections:
        blocks += [f"## {_escaped(section.title)}", *map(_escaped, section.paragraphs)]
        if section.rows:
            rows = [section.columns, ["---"] * len(section.columns), *section.rows]
            blocks.append("\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in rows))
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~$]", r"\\\g<0>", " ".join(text.split()))


@contextmanager
def spreadsheet(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Yields a function that writes a row. The byte order mark makes Excel read UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)

        def write_row(row: Sequence[object]) -> None:
            cells = [inert(cell) if isinstance(cell, str) else cell for cell in row]
            writer.writerow(cells + [""] * (len(columns) - len(row)))

        writer.writerow(columns)
        yield write_row
