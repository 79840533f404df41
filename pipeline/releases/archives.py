"""Zip archives that are stored without their photos, and downloaded with them.

An archive is written once, and each photo's bytes are cut out of it. A download puts them back from storage,
so a photo is kept once, and no later version of zlib or Pillow can change a byte.
"""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NotRequired, TypedDict

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotation.errors import InputError
from annotation.export import Photo, write_photo
from annotation.images.storage import store

CHUNK = 1 << 20
CHECKSUMS = "SHA256SUMS"


class Stored(TypedDict):
    size: int
    sha256: str
    # In storage: the archive less its photos, and a line for each photo that says where it goes.
    shell: str
    gaps: str
    # The SHA-256 of those two files. Without it, a download cannot be checked from the middle.
    frame: NotRequired[str]


class Archive(Stored):
    name: str
    format: str
    photos: bool


class Gap(msgspec.Struct, array_like=True):
    """A photo's place in the shell, and its name in storage."""

    position: int
    name: str
    size: int = 0
    crc: int | None = None


class _Shell:
    """What zipfile writes to. Positions count the bytes that have been cut out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._cut, self._hashed = file, 0, 0
        self.write, self.flush = file.write, file.flush
        self.digest = hashlib.sha256()

    def tell(self) -> int:
        return self._file.tell() + self._cut

    def seek(self, position: int) -> None:
        self._file.seek(position - self._cut)

    def cut(self, size: int) -> int:
        """Hash what is new, drop its last `size` bytes, and return where they began."""
        self._file.seek(self._hashed)
        while chunk := self._file.read(CHUNK):
            self.digest.update(chunk)
        self._hashed = self._file.seek(-size, os.SEEK_END)
        self._file.truncate()
        self._cut += size
        return self._hashed


def pack(folder: Path, photos: Iterable[Photo], dataset_id: int, date: datetime, prefix: str) -> Stored:
    """Store a folder's files, these photos and the checksums of all, under names that start with `prefix`."""
    scratch = settings.FILE_UPLOAD_TEMP_DIR
    with TemporaryFile(dir=scratch) as file, TemporaryFile(dir=scratch) as gaps:
        shell, sums = _Shell(file), io.BytesIO()
        with zipfile.ZipFile(shell, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # type: ignore[call-overload]
            for path in sorted(path for path in folder.rglob("*") if path.is_file()):
                name = path.relative_to(folder).as_posix()
                os.utime(path, (date.timestamp(), date.timestamp()))
                archive.write(path, name)
                with path.open("rb") as written:
                    sums.write(checksum_line(hashlib.file_digest(written, "sha256").hexdigest(), name))
            for photo in photos:
                data, sha256, kept_as = _published(photo, dataset_id)
                archive.writestr(entry := _entry(photo.path, date), data)
                gap = Gap(shell.cut(len(data)), kept_as, len(data), entry.CRC)
                gaps.write(msgspec.json.encode(gap) + b"\n")
                sums.write(checksum_line(sha256, photo.path))
            archive.writestr(_entry(CHECKSUMS, date), sums.getvalue(), zipfile.ZIP_DEFLATED)
        shell.cut(0)
        return Stored(
            size=shell.tell(),
            sha256=shell.digest.hexdigest(),
            frame=_frame(File(file), File(gaps)),
            shell=default_storage.save(f"{prefix}.shell", File(file)),
            gaps=default_storage.save(f"{prefix}.gaps", File(gaps)),
        )


def checksum_line(sha256: str, name: str) -> bytes:
    return f"{sha256}  {name}\n".encode()


def _entry(name: str, date: datetime) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name, date.timetuple()[:6])
    entry.external_attr = 0o100644 << 16
    return entry


def _published(photo: Photo, dataset_id: int) -> tuple[bytes, str, str]:
    """A photo's bytes as released, their hash, and their name in storage."""
    out = io.BytesIO()
    write_photo(photo, out)
    data = out.getvalue()
    sha256 = hashlib.sha256(data).hexdigest()
    return data, sha256, photo.original if photo.publishable else store("released", dataset_id, sha256, data)


def _frame(shell: "File[bytes]", gaps: "File[bytes]") -> str:
    digest = hashlib.sha256()
    for chunk in chain(shell.chunks(CHUNK), gaps.chunks(CHUNK)):
        digest.update(chunk)
    return digest.hexdigest()


def resumable(archive: Archive) -> bool:
    return "frame" in archive


def read(archive: Archive, start: int = 0) -> Iterator[bytes]:
    """The zip from a byte on. If storage is damaged it ends short, with an error, and never passes for whole.

    Trying again from where it ended stops at the same damage.
    """
    try:
        with default_storage.open(archive["shell"]) as shell, default_storage.open(archive["gaps"]) as gaps:
            if not start:
                yield from _hashed(archive, _spliced(archive, shell, gaps, 0))
            elif _frame(shell, gaps) == archive["frame"]:
                shell.seek(0)
                yield from _spliced(archive, shell, gaps, start)
            else:
                raise _changed(archive)
    except FileNotFoundError as error:
        raise InputError(f"A part of {archive['name']} is missing from storage: {error}") from error


def _hashed(archive: Archive, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The last chunk is held back until the checksum is known to be right."""
    digest, last = hashlib.sha256(), b""
    for chunk in chunks:
        yield last
        digest.update(last := chunk)
    if digest.hexdigest() != archive["sha256"]:
        raise _changed(archive)
    yield last


def _spliced(archive: Archive, shell: IO[bytes], gaps: Iterable[bytes], skip: int) -> Iterator[bytes]:
    """The photos that lie within the first `skip` bytes are never opened."""
    for gap in map(msgspec.json.Decoder(Gap).decode, gaps):
        if skipped := min(skip, gap.position - shell.tell()):
            shell.seek(skipped, os.SEEK_CUR)
            skip -= skipped
        while chunk := shell.read(min(CHUNK, gap.position - shell.tell())):
            yield chunk
        if skip <= gap.size:
            with default_storage.open(gap.name) as photo:
                data = photo.read()
            if gap.crc not in (None, zlib.crc32(data)):
                raise _changed(archive)
            yield data[skip:]
        skip = max(skip - gap.size, 0)
    shell.seek(skip, os.SEEK_CUR)
    while chunk := shell.read(CHUNK):
        yield chunk


def _changed(archive: Archive) -> InputError:
    return InputError(f"A part of {archive['name']} has changed in storage. Restore it from a backup.")
