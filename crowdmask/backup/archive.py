"""The file: a tar archive, and then the SHA-256 of that archive.

Its first entry is the header. Each of the others is a stored file, or a batch of one table's rows.
"""

import gzip
import hashlib
import io
import os
import tarfile
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, cast

import msgspec

from annotation.errors import InputError

FORMAT = 1
HEADER, ROWS, FILES = "crowdmask.json", "rows/", "files/"
CHUNK = 2**20
# Of the header or a batch of rows, once inflated. A backup closes each batch at a few megabytes.
LARGEST_ENTRY = 128 * 2**20
SEAL_SIZE = 64
NEWER = "This backup was made by a newer version of Crowdmask. Upgrade, and then restore it."

Progress = Callable[[int, int | None], None]


class Header(msgspec.Struct):
    format: int
    made_at: datetime
    # Each as (app, name).
    migrations: list[tuple[str, str]]
    # By table, in the order of each row's values.
    columns: dict[str, list[str]]
    secret_key: str


class Contents(msgspec.Struct):
    rows: int = 0
    files: int = 0


class Writer:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        self._file, self._digest = file, hashlib.sha256()
        self._time = int(header.made_at.timestamp())
        self.contents = Contents()
        self._add_bytes(HEADER, msgspec.json.encode(header))

    def add_rows(self, table: str, lines: list[bytes]) -> None:
        data = b"\n".join(lines)
        if len(data) > LARGEST_ENTRY:
            raise InputError(f"A row of {table} is too large to back up.")
        self._add_bytes(f"{ROWS}{table}/{self.contents.rows}.jsonl.gz", gzip.compress(data, 1))
        self.contents.rows += len(lines)

    def add_file(self, name: str, size: int, file: IO[bytes]) -> None:
        self._add(FILES + name, size, file)
        self.contents.files += 1

    def seal(self) -> None:
        self._write(bytes(2 * tarfile.BLOCKSIZE))
        self._file.write(self._digest.hexdigest().encode())

    def _add_bytes(self, name: str, data: bytes) -> None:
        self._add(name, len(data), io.BytesIO(data))

    def _add(self, name: str, size: int, file: IO[bytes]) -> None:
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode, entry.mtime = size, 0o600, self._time
        self._write(entry.tobuf())
        for chunk in _chunks(file, size):
            self._write(chunk)
        self._write(bytes(-size % tarfile.BLOCKSIZE))

    def _write(self, data: bytes) -> None:
        self._digest.update(data)
        self._file.write(data)


def _chunks(file: IO[bytes], size: int) -> Iterator[bytes]:
    while size > 0:
        if not (chunk := file.read(min(CHUNK, size))):
            raise OSError("A file became shorter while it was being read.")
        size -= len(chunk)
        yield chunk


def check(path: Path, on_progress: Progress) -> Header:
    """Read all of a backup, and refuse it if any of it is amiss."""
    with path.open("rb") as file:
        if file.read(len(HEADER)) != HEADER.encode():
            raise InputError(f"{path} is not a Crowdmask backup. If it is a compressed one, unpack it first.")
        file.seek(0)
        size, digest = os.fstat(file.fileno()).st_size, hashlib.sha256()
        for chunk in _chunks(file, size - SEAL_SIZE):
            digest.update(chunk)
            on_progress(file.tell() // CHUNK, size // CHUNK)
        if file.read() != digest.hexdigest().encode():
            raise InputError(f"{path} has been cut short or altered: its checksum does not match.")
    try:
        return _check_entries(path)
    except (tarfile.TarError, zlib.error, gzip.BadGzipFile, EOFError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def _check_entries(path: Path) -> Header:
    each = entries(path, "")
    _, file = next(each)
    text = _bounded(file)
    if msgspec.json.decode(text, type=_Format).format > FORMAT:
        raise InputError(NEWER)
    header = msgspec.json.decode(text, type=Header)
    for name, file in each:
        if name.startswith(ROWS) and table_of(name) in header.columns:
            inflate(file)
        elif not name.startswith(FILES) or "\\" in name or {"", ".", ".."} & set(name.split("/")):
            raise InputError(f"The backup holds {name!r}, which has no place in the database or in storage.")
    return header


class _Format(msgspec.Struct):
    format: int


class _Entry(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_Entry":
        """`tarfile` reads an extended header into memory, whatever size it claims."""
        entry = super().frombuf(buf, encoding, errors)
        if entry.type != tarfile.REGTYPE and (entry.type != tarfile.XHDTYPE or entry.size > CHUNK):
            raise InputError(f"The backup holds {entry.name!r}, which is not a plain file.")
        return entry


def entries(path: Path, prefix: str) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path, "r:", tarinfo=_Entry) as archive:
        while entry := archive.next():
            # It would otherwise remember every entry.
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.issparse():
                raise InputError(f"The backup holds {entry.name!r}, which is not a plain file.")
            if entry.name.startswith(prefix):
                yield entry.name, cast(IO[bytes], archive.extractfile(entry))


def table_of(entry_name: str) -> str:
    return entry_name.split("/")[1]


def inflate(file: IO[bytes]) -> bytes:
    with gzip.open(file) as inflated:
        return _bounded(cast(IO[bytes], inflated))


def _bounded(file: IO[bytes]) -> bytes:
    data = file.read(LARGEST_ENTRY + 1)
    if len(data) > LARGEST_ENTRY:
        raise InputError(f"An entry of the backup inflates to over {LARGEST_ENTRY // 2**20} MB.")
    return data
