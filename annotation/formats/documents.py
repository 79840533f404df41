"""Reading a JSON file of any size in little memory. Its records wait in a temporary file, one to a line."""

import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from annotation.errors import InputError
from annotation.formats.scanner import Scanner, Unparsed
from annotation.sources import Source

Raw = dict[str, Any]


@dataclass
class Document:
    name: str
    spool: IO[bytes]
    # Everything but the images and annotations.
    fields: Raw = field(default_factory=dict)
    # Places in the spool. Annotations are grouped by image id, which is None if they give none.
    images: list[int] = field(default_factory=list)
    annotations: dict[Any, list[int]] = field(default_factory=lambda: defaultdict(list))
    # Of a file that is one list.
    entries: list[int] = field(default_factory=list)
    # Every key that any annotation has.
    annotation_keys: set[str] = field(default_factory=set)
    _end: int = 0

    def texts(self, places: Iterable[int]) -> Iterator[bytes]:
        for place in places:
            self.spool.seek(place)
            yield self.spool.readline()

    def parsed(self, text: bytes) -> Any:
        try:
            return json.loads(text.decode())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name} has a record that cannot be read: {error}.") from error

    def records(self, places: Iterable[int]) -> Iterator[Raw]:
        return map(self.parsed, self.texts(places))

    def annotations_of(self, image_id: object) -> Iterator[Raw]:
        return self.records(self.annotations.get(image_id, ()))

    def add(self, section: str, record: object) -> None:
        """Call it before reading any record."""
        if not isinstance(record, dict):
            raise ValueError(f"an entry of its {section} is not an object")
        self._spool(section, json.dumps(record).encode(), record, record.get("image_id"))

    def add_unparsed(self, section: str, record: Unparsed) -> None:
        image_id = msgspec.json.decode(record.get("image_id", b"null"))
        self._spool(section, msgspec.json.encode(record).replace(b"\n", b" "), record, image_id)

    def _spool(self, section: str, text: bytes, keys: Iterable[str], image_id: object) -> None:
        if section == "annotations":
            self.annotations[image_id if isinstance(image_id, int | float | str) else None].append(self._end)
            self.annotation_keys.update(keys)
        else:
            (self.images if section == "images" else self.entries).append(self._end)
        self._end += self.spool.write(text + b"\n")


@contextmanager
def reading(source: Source) -> Iterator[IO[bytes]]:
    """The open file. Whatever goes wrong with it is told under its name."""
    try:
        with source.open() as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {source.name}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{source.name} is damaged inside the zip.") from error
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error


@contextmanager
def open_document(source: Source, format: str) -> Iterator[Document]:
    with TemporaryFile() as spool:
        document = Document(source.name, spool)
        try:
            with reading(source) as file:
                encoding = json.detect_encoding(file.read(4))
                file.seek(0)
                _fill(document, Scanner(io.TextIOWrapper(file, encoding)))
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source.name} is not a {format} JSON file: {error}.") from error
        yield document


def _fill(document: Document, scanner: Scanner) -> None:
    if scanner.peek() == "[":
        _fill_section(document, "list", scanner)
    else:
        for _ in scanner.entries("{", "}"):
            key = str(scanner.value())
            scanner.expect(":")
            if key in ("images", "annotations") and scanner.peek() == "[":
                _fill_section(document, key, scanner)
            else:
                document.fields[key] = scanner.value()
    if scanner.peek():
        raise scanner.error("More follows its end")


def _fill_section(document: Document, section: str, scanner: Scanner) -> None:
    for _ in scanner.entries("[", "]"):
        if records := scanner.objects():
            for record in records:
                document.add_unparsed(section, record)
        else:
            document.add(section, scanner.value())
