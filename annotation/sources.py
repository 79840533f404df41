"""Finding the photos in files, folders and zip archives. Nothing is ever unpacked to disk."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from annotation.errors import InputError

MAX_FILE_BYTES = 200 * 1024**2
MAX_ZIP_ENTRIES = 500_000
MAX_ZIP_LIST_BYTES = 128 * 1024**2
# A zip may unpack to this many times its size, or to the allowance if that is more.
MAX_INFLATION = 100
INFLATION_ALLOWANCE = 1024**3
MAX_NAME = 480

SYSTEM_NAMES = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "icon"}
# What people keep beside their photos. Any other file is tried, so that a raw photo is refused by name.
COMPANIONS = (".aae", ".csv", ".html", ".json", ".md", ".tsv", ".txt", ".xml", ".xmp", ".yaml", ".yml")

# Whether to take a file, by its name.
Wanted = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class Source:
    """A file that may be a photo."""

    name: str
    open: Callable[[], IO[bytes]]
    licence: str = ""
    credit: str = ""

    def read(self) -> bytes:
        try:
            with self.open() as file:
                data = bytearray()
                while chunk := file.read(1024**2):
                    data += chunk
                    if len(data) > MAX_FILE_BYTES:
                        raise InputError(f"It is larger than the limit of {MAX_FILE_BYTES // 1024**2} MB.")
        except OSError as error:
            raise InputError(f"It cannot be read: {error.strerror}.") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError("It is damaged inside the zip.") from error
        return bytes(data)


def may_be_photo(name: str) -> bool:
    return not is_clutter(name) and not name.lower().endswith(COMPANIONS)


def sources_in(paths: Iterable[Path | str], wanted: Wanted = may_be_photo) -> list[Source]:
    """Every file at or under the paths, in a fixed order, named from the folder or zip that holds it."""
    sources: list[Source] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no file or folder called {path}.")
        if path.is_dir():
            sources += _in_folder(path, "", {path.resolve()}, wanted)
        else:
            sources += _in_file(path, path.name, wanted)
    return sources


def clean_name(name: str) -> str:
    """A relative path that is safe to store and to print, however the file was named."""
    name = unicodedata.normalize("NFC", re.sub("[\x00-\x1f\x7f\ud800-\udfff]", "", name))[-MAX_NAME:]
    return "/".join(part for part in re.split(r"[/\\]", name) if part.strip(". ")) or "image"


def is_clutter(name: str) -> bool:
    """Whether a file is hidden, or was left by an operating system."""
    *folders, file = clean_name(name).lower().split("/")
    return file in SYSTEM_NAMES or file.startswith(".") or "__macosx" in folders or "@eadir" in folders


def _in_folder(folder: Path, prefix: str, visited: set[Path], wanted: Wanted) -> Iterator[Source]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield _refused(prefix or folder.name, f"The folder cannot be read: {error.strerror}.")
        return
    for entry in entries:
        path, name = Path(entry.path), prefix + entry.name
        if not entry.is_dir():
            if wanted(name):
                yield from _in_file(path, name, wanted)
        # A link may lead back to a folder that holds it.
        elif not entry.name.startswith(".") and path.resolve() not in visited:
            visited.add(path.resolve())
            yield from _in_folder(path, f"{name}/", visited, wanted)


def _in_file(path: Path, name: str, wanted: Wanted) -> list[Source]:
    if not path.is_file():
        return [_refused(name, "It is not an ordinary file.")]
    if path.suffix.lower() != ".zip":
        return [Source(name, lambda: path.open("rb"))]
    try:
        return in_zip(path, wanted)
    except InputError as error:
        return [_refused(name, str(error))]


def open_zip(path: Path) -> zipfile.ZipFile:
    # ZipFile loads the whole list of entries, and has no public way to ask its size first.
    with path.open("rb") as file:
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if end and end[zipfile._ECD_SIZE] > MAX_ZIP_LIST_BYTES:  # type: ignore[attr-defined]
        raise InputError(f"Its list of entries is past the limit of {MAX_ZIP_LIST_BYTES // 1024**2} MB.")
    try:
        # A Mac writes names in UTF-8 without saying so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def in_zip(path: Path, wanted: Wanted) -> list[Source]:
    try:
        # The archive stays open for as long as any of its sources is held.
        archive = open_zip(path)
    except (zipfile.BadZipFile, OSError, UnicodeDecodeError, NotImplementedError) as error:
        raise InputError("It is not a zip archive, or only part of one.") from error
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise InputError(f"It has more than the limit of {MAX_ZIP_ENTRIES:,} entries.")
    # Windows PowerShell ends a folder's name with a backslash.
    entries = [each for each in entries if not each.filename.endswith(("/", "\\")) and wanted(each.filename)]
    if sum(entry.file_size for entry in entries) > max(
        MAX_INFLATION * path.stat().st_size, INFLATION_ALLOWANCE
    ):
        raise InputError(f"It unpacks to more than the limit of {MAX_INFLATION} times its own size.")
    return [in_archive(archive, entry) for entry in sorted(entries, key=lambda entry: entry.filename)]


def in_archive(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Source:
    if entry.flag_bits & 1:
        return _refused(entry.filename, "It is protected by a password.")
    # Python unpacks the other methods with no bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _refused(entry.filename, "It is packed by an unusual method. Make the zip again with Deflate.")
    return Source(entry.filename, partial(archive.open, entry))


def _refused(name: str, reason: str) -> Source:
    """A source that cannot be opened, so that it is listed with the other refusals and stops nothing."""

    def refuse() -> NoReturn:
        raise InputError(reason)

    return Source(name, refuse)
