"""Reading a JSON file of any size in little memory. Its images and annotations wait in a temporary file.

Only the standard parser takes NaN, which must cost one record and not the whole file. It cannot stream,
so it is given one record at a time.
"""

import io
import json
import pickle
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, Any

from annotation.errors import InputError
from annotation.sources import Source

MAX_CHARACTERS = 2 * 1024**3
MAX_RECORD = 64 * 1024**2
CHUNK = 1024**2

Raw = dict[str, Any]

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


@dataclass
class Document:
    name: str
    spool: IO[bytes]
    # Everything but the images and annotations.
    fields: Raw = field(default_factory=dict)
    # Places in the spool. Annotations are grouped by image id, which is None if they give none.
    images: list[int] = field(default_factory=list)
    annotations: dict[Any, list[int]] = field(default_factory=lambda: defaultdict(list))
    # Every key that any annotation has.
    annotation_keys: set[str] = field(default_factory=set)

    def records(self, places: Iterable[int]) -> Iterator[Raw]:
        for place in places:
            self.spool.seek(place)
            yield pickle.load(self.spool)

    def annotations_of(self, image_id: object) -> Iterator[Raw]:
        return self.records(self.annotations.get(image_id, ()))

    def add(self, section: str, record: object) -> None:
        """Call it before reading any record."""
        if not isinstance(record, dict):
            raise ValueError(f"an entry of its {section} is not an object")
        place = self.spool.tell()
        pickle.dump(record, self.spool)
        if section == "images":
            self.images.append(place)
        else:
            image_id = record.get("image_id")
            self.annotations[image_id if isinstance(image_id, int | float | str) else None].append(place)
            self.annotation_keys.update(record)


@contextmanager
def open_document(source: Source, format: str) -> Iterator[Document]:
    with TemporaryFile() as spool:
        document = Document(source.name, spool)
        try:
            with source.open() as file:
                encoding = json.detect_encoding(file.read(4))
                file.seek(0)
                _fill(document, _Scanner(io.TextIOWrapper(file, encoding)))
        except OSError as error:
            raise InputError(f"Cannot read {source.name}: {error.strerror}.") from error
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{source.name} is damaged inside the zip.") from error
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source.name} is not a {format} JSON file: {error}.") from error
        yield document


def _fill(document: Document, scanner: "_Scanner") -> None:
    for _ in scanner.entries("{", "}"):
        key = str(scanner.value())
        scanner.expect(":")
        if key in ("images", "annotations") and scanner.peek() == "[":
            for _ in scanner.entries("[", "]"):
                document.add(key, scanner.value())
        else:
            document.fields[key] = scanner.value()
    if scanner.peek():
        raise scanner.error("More follows its end")


class _Scanner:
    """A window that slides over JSON text."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._text = file, ""
        self._place = self._characters = self._lines_passed = 0

    def peek(self) -> str:
        """The next character that is not a space. Empty at the end."""
        while True:
            self._place = _SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._slide():
                return self._text[self._place : self._place + 1]

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.error(f"Expecting {character!r}")
        self._place += 1

    def entries(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each entry of an object or a list, for the caller to read it."""
        self.expect(opening)
        if self.peek() != closing:
            yield
        while self.peek() != closing:
            self.expect(",")
            yield
        self._place += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._place)
            except json.JSONDecodeError as error:
                if len(self._text) - self._place > MAX_RECORD:
                    cause = f"A record is malformed, or past the limit of {MAX_RECORD // 1024**2} MB"
                    raise self.error(cause) from error
                if not self._slide():
                    self._place = error.pos
                    raise self.error(error.msg) from error
                continue
            # The window may have cut a number short, as in "1e-".
            if len(self._text) - end > 2 or not self._slide():
                self._place = end
                return value

    def error(self, cause: str) -> ValueError:
        line = self._lines_passed + self._text.count("\n", 0, self._place) + 1
        return ValueError(f"{cause} (line {line:,})")

    def _slide(self) -> bool:
        more = self._file.read(max(CHUNK, len(self._text) - self._place))
        self._characters += len(more)
        if self._characters > MAX_CHARACTERS:
            raise InputError(f"It is larger than the limit of {MAX_CHARACTERS // 1024**3} GB.")
        if more:
            self._lines_passed += self._text.count("\n", 0, self._place)
            self._text, self._place = self._text[self._place :] + more, 0
        return bool(more)
