"""Opening truth and predictions: a JSON file, an export's folder or a zip, and the pictures with it."""

import gc
import json
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeVar

import msgspec

from annotation.errors import InputError, blaming
from annotation.sources import MAX_INFLATION, Source, clean_name, in_archive, is_clutter, open_zip, sources_in

MAX_JSON_BYTES = 4 * 1024**3
# A zipped JSON file may unpack to this much, however small the zip.
JSON_ALLOWANCE = 64 * 1024**2

T = TypeVar("T")
Id = int | str
Side = Annotated[int, msgspec.Meta(ge=0, le=65535)]


class Image(msgspec.Struct, gc=False):
    id: Id
    # Boxes can be scored without a size.
    width: Side = 0
    height: Side = 0
    file_name: str = ""
    neg_category_ids: list[int] | None = None
    not_exhaustive_category_ids: list[int] | None = None


class Category(msgspec.Struct, gc=False):
    id: int
    name: str = ""
    frequency: str | None = None
    isthing: bool | int | None = None


def keyed(pairs: Iterable[tuple[Any, T]], what: str) -> dict[Any, T]:
    found: dict[Any, T] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"There is more than one {what} {key!r}.")
        found[key] = value
    return found


def image_named(id: Id, images: dict[Id, T]) -> T:
    if id not in images:
        raise InputError(f"Its image_id, {id!r}, is not an image of the truth. {why_missing(id, images)}")
    return images[id]


def why_missing(id: Id, others: Iterable[Id]) -> str:
    if {isinstance(other, str) for other in others} == {not isinstance(id, str)}:
        return "Both files must write ids as numbers, or as text."
    return "Are both of the same split?"


def check_size(shape: tuple[int, ...], true: tuple[int, ...]) -> None:
    if shape != true:
        raise InputError(f"It is {shape[1]} by {shape[0]} pixels, but the truth is {true[1]} by {true[0]}.")


def read_json(path: Path, shape: Any, what: str) -> Any:
    path = _document(path)
    data = _unzipped_json(path) if _is_zip(path) else _plain_json(path)
    if not data:
        raise InputError(f"{path.name} is empty.")
    # The collector would search the millions of new lists for cycles again and again.
    gc.disable()
    try:
        if (encoding := json.detect_encoding(data)) != "utf-8":
            data = data.decode(encoding).encode()
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{path.name} is not {what}: {error}.") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path.name}: {error}{_excerpt(data, str(error))}.") from error
    except (UnicodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not a JSON file.") from error
    finally:
        gc.enable()


def pictures_with(path: Path) -> list[Source]:
    """The pictures in a folder or a zip, or in the folder that is named like a JSON file."""
    path = _document(path)
    if path.is_dir() or _is_zip(path):
        sources = sources_in([path])
        # A zip that is refused as a whole comes back under its own name.
        if [source.name for source in sources] == [path.name]:
            with blaming(path.name):
                sources[0].read()
        labels = [each for each in sources if "images" not in PurePosixPath(each.name).parts[:-1]]
        return labels or sources
    for place in (path.with_suffix(""), path.with_suffix(".zip")):
        if place.is_dir() or (place != path and _is_zip(place) and place.exists()):
            return pictures_with(place)
    raise InputError(
        f"{path.name} comes without PNGs. Put them in a folder named “{path.stem}” beside it, "
        "or give one zip that holds everything."
    )


def stem_of(name: str) -> str:
    return PurePosixPath(clean_name(name)).stem


def by_stem(path: Path) -> dict[str, Source]:
    sources = pictures_with(path)
    if not sources:
        raise InputError(f"{path.name} holds no pictures.")
    with blaming(path.name):
        return keyed(((stem_of(each.name).casefold(), each) for each in sources), "picture named")


def _document(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"There is no file or folder called {path}.")
    exported = path / "annotations.json"
    return exported if path.is_dir() and exported.is_file() else path


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _plain_json(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a file, nor a folder with annotations.json. Name the JSON file.")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_JSON_BYTES // 1024**3} GB.")
    return path.read_bytes()


def _unzipped_json(path: Path) -> bytes:
    try:
        with blaming(path.name):
            archive = open_zip(path)
        with archive:
            entries = [entry for entry in archive.infolist() if _is_document(entry.filename)]
            if len(entries) != 1:
                raise InputError(f"{path.name} must hold one JSON file, but has {len(entries):,}.")
            limit = min(max(MAX_INFLATION * path.stat().st_size, JSON_ALLOWANCE), MAX_JSON_BYTES)
            if entries[0].file_size > limit:
                raise InputError(f"{path.name} unpacks to more than its limit of {limit // 1024**2:,} MB.")
            with blaming(path.name), in_archive(archive, entries[0]).open() as file:
                return file.read(entries[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, NotImplementedError, OSError) as error:
        raise InputError(f"{path.name} is not a zip archive, or is damaged.") from error


def _is_document(name: str) -> bool:
    return name.lower().endswith(".json") and not is_clutter(name) and stem_of(name) != "manifest"


def _excerpt(data: bytes, complaint: str) -> str:
    """The text around the byte that the parser names, which shows such causes as a score of NaN."""
    if not (named := re.search(r"\(byte (\d+)\)", complaint)):
        return ""
    place = int(named[1])
    return f", near {data[max(place - 40, 0) : place + 20].decode(errors='ignore')!r}"
