"""Opening a file of annotations, or a zip that holds one, and telling its format from its content."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from annotation.errors import InputError
from annotation.formats.cocoa import CocoaFile, Scenes, all_scenes
from annotation.formats.documents import Document, open_document
from annotation.formats.instances import Instances, InstancesFile, all_instances
from annotation.formats.panoptic import PanopticFile
from annotation.formats.records import AnnotationFile
from annotation.sources import Source, in_archive, is_clutter, sources_in


@contextmanager
def open_annotations(path: Path) -> Iterator[AnnotationFile]:
    zipped = path.suffix.lower() == ".zip"
    with open_document(_json_in(path) if zipped else _json_at(path), "COCO, LVIS or COCOA") as document:
        packed = sources_in([path]) if zipped else []
        file: AnnotationFile
        if "regions" in document.annotation_keys or "regions" in document.fields:
            file = CocoaFile(document)
        elif "segments_info" in document.annotation_keys:
            file = PanopticFile(document, _labels_among(packed, document) if zipped else _labels_beside(path))
        else:
            file = InstancesFile(document)
        if not document.annotations:
            raise InputError(f"{document.name} has no annotations. Add its photos and vocabulary as such.")
        file.photos = [source for source in packed if _is_in("images", source)]
        yield file


def read_instances(path: Path) -> Instances:
    with open_document(_json_at(path), "COCO or LVIS") as document:
        return all_instances(InstancesFile(document))


def read_scenes(path: Path) -> Scenes:
    with open_document(_json_at(path), "COCOA") as document:
        return all_scenes(CocoaFile(document))


def _json_at(path: Path) -> Source:
    return Source(path.name, lambda: path.open("rb"))


def _json_in(path: Path) -> Source:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
        raise InputError(f"{path.name} is not a zip archive, or only part of one.") from error
    entries = [
        entry
        for entry in archive.infolist()
        if entry.filename.lower().endswith(".json")
        and not is_clutter(entry.filename)
        and PurePosixPath(entry.filename).name != "manifest.json"
    ]
    if len(entries) != 1:
        has = f"{entries[0].filename} and {entries[1].filename}" if entries else "none"
        raise InputError(f"{path.name} must hold one JSON file of annotations, but has {has}.")
    return in_archive(archive, entries[0])


def _labels_beside(path: Path) -> list[Source]:
    for place in (path.with_suffix(""), path.with_suffix(".zip")):
        if place != path and place.exists():
            return sources_in([place])
    raise InputError(
        f"{path.name} is COCO panoptic, whose masks are PNGs in a folder named “{path.stem}” beside it. "
        "Put that folder there, or give one zip that holds both the JSON file and the folder."
    )


def _labels_among(packed: list[Source], document: Document) -> list[Source]:
    pngs = [source for source in packed if source.name.lower().endswith(".png")]
    folder = PurePosixPath(document.name).stem
    found = [png for png in pngs if _is_in(folder, png)] or [png for png in pngs if not _is_in("images", png)]
    if not found:
        raise InputError(f"{document.name} is COCO panoptic, but the zip has no folder of PNG masks.")
    return found


def _is_in(folder: str, source: Source) -> bool:
    return folder in source.name.replace("\\", "/").split("/")[:-1]
