"""Reading a vocabulary from LVIS or COCO JSON, from a spreadsheet's table, or from a list of names."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice

import msgspec

from annotation.errors import InputError, blaming
from annotation.formats.terms import CategoryRecord, Term, match_key

MAX_TERMS = 100_000
MAX_TABLE_CHARACTERS = 50_000_000
SEPARATORS = ",;\t|"
# How far down a table's header may be, below titles and notes.
HEADER_ROWS = 20
# Each field's headings, the likeliest first.
HEADINGS = {
    "name": (
        "name",
        "category name",
        "class name",
        "label name",
        "names",
        "term",
        "label",
        "class",
        "category",
    ),
    "synset": ("synset", "wordnet synset", "wordnet"),
    "synonyms": ("synonyms", "synonym", "aliases"),
    "definition": ("definition", "def", "description", "gloss"),
    "supercategory": ("supercategory", "super category", "parent"),
}

# A term, and where the file has it.
Placed = tuple[str, Term]


class _File(msgspec.Struct):
    categories: list[CategoryRecord | str]


def read_vocabulary(data: bytes, file_name: str) -> list[Term]:
    """The terms of a file, each once: in order of id where JSON gives ids, and otherwise as they come."""
    try:
        terms = _distinct(_read(data, file_name.lower()))
    except (InputError, csv.Error) as error:
        raise InputError(f"{file_name}: {error}") from error
    if not terms:
        raise InputError(f"{file_name} names no categories.")
    return terms


def _read(data: bytes, file_name: str) -> Iterator[Placed]:
    if file_name.endswith((".xlsx", ".xls", ".ods", ".numbers")):
        raise InputError("Save the sheet as “CSV UTF-8”, and add that file.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError("This is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.") from error
    if file_name.endswith(".json") or re.match(r'\s*(\{|\[\s*[{"])', text):
        return _from_json(text)
    if len(text) > MAX_TABLE_CHARACTERS:
        raise InputError(f"It is longer than the limit of {MAX_TABLE_CHARACTERS:,} characters.")
    is_table = file_name.endswith((".csv", ".tsv"))
    header = _find_header(text, is_table)
    return _from_table(text, *header) if header else _from_list(text, is_table)


def _distinct(placed: Iterator[Placed]) -> list[Term]:
    first: dict[tuple[str, str], Placed] = {}
    for place, term in placed:
        field = "synset" if term.synset else "name"
        earlier_place, earlier = first.setdefault((field, match_key(term.synset or term.name)), (place, term))
        if _meaning(earlier) != _meaning(term):
            raise InputError(
                f"{earlier_place} and {place.lower()} differ, but share the {field} "
                f"“{term.synset or term.name}”. Remove one, or change its {field}."
            )
        if len(first) > MAX_TERMS:
            raise InputError(f"It has more than the limit of {MAX_TERMS:,} categories.")
    return [term for _, term in first.values()]


def _meaning(term: Term) -> list[str]:
    return [match_key(text) for text in (term.name, term.definition, term.supercategory, *term.synonyms)]


def _from_json(text: str) -> Iterator[Placed]:
    try:
        file = msgspec.json.decode(text, type=_File | list[CategoryRecord | str], strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not LVIS or COCO JSON, nor a list of categories: {error}.") from error
    entries = file.categories if isinstance(file, _File) else file
    records = [CategoryRecord(entry) if isinstance(entry, str) else entry for entry in entries]
    for position, record in sorted(enumerate(records, 1), key=lambda entry: entry[1].id or 0):
        yield _placed(f"Category {position}", record)


def _placed(place: str, record: CategoryRecord) -> Placed:
    with blaming(place):
        return place, record.term()


def _rows(text: str, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, by line number, without their trailing empty cells."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        for row in reader:
            while row and not match_key(row[-1]):
                row.pop()
            if row:
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: check the quotation marks ({error}).") from error


def _columns(row: list[str]) -> dict[str, int]:
    cells = [match_key(cell.replace("-", " ")) for cell in row]
    return {
        field: cells.index(heading)
        for field, headings in HEADINGS.items()
        for heading in reversed(headings)
        if heading in cells
    }


def _find_header(text: str, is_table: bool) -> tuple[str, int, list[str]] | None:
    """The separator, line and cells of the row that is most like a header."""
    best, best_score = None, (0, 0)
    for separator in SEPARATORS:
        for position, (line, row) in enumerate(
            islice(_rows(text[:100_000], separator, strict=False), HEADER_ROWS)
        ):
            columns = _columns(row)
            if "name" not in columns:
                continue
            # A lone "label" further down a list is a category, not a heading.
            says_name = match_key(row[columns["name"]]) == "name"
            if is_table:
                convincing = len(row) > 1 or says_name or position == 0
            else:
                convincing = len(columns) > 1 or (says_name and position == 0)
            if convincing and (len(columns), len(row)) > best_score:
                best, best_score = (separator, line, row), (len(columns), len(row))
    return best


def _from_table(text: str, separator: str, header_line: int, header: list[str]) -> Iterator[Placed]:
    columns = _columns(header)
    for line, row in _rows(text, separator):
        if line <= header_line or row == header:
            continue
        if len(row) > len(header):
            raise InputError(
                f"Line {line} has {len(row)} cells, but the header has {len(header)}. "
                f"Put quotation marks round any text that contains {separator!r}."
            )
        cells = {field: row[column] for field, column in columns.items() if column < len(row)}
        synonyms = re.split(r"[,;|\r\n]", cells.pop("synonyms", ""))
        yield _placed(
            f"Line {line}", msgspec.convert({"name": "", **cells, "synonyms": synonyms}, CategoryRecord)
        )


def _from_list(text: str, is_table: bool) -> Iterator[Placed]:
    # In a plain list, commas and quotation marks belong to the names.
    lines = ((line, row.split("\t")) for line, row in enumerate(text.splitlines(), 1))
    for line, row in _rows(text, ",") if is_table else lines:
        cells = [cell for cell in row if match_key(cell)]
        if not cells or cells[0].startswith("# "):
            continue
        if len(cells) > 1 or (is_table and re.search(r"[;\t|]", cells[0])):
            raise InputError(
                f"Line {line} has several columns, but no header says what they are. Add a first row "
                f"with “name” and any of {', '.join(list(HEADINGS)[1:])}."
            )
        yield _placed(f"Line {line}", CategoryRecord(cells[0]))
