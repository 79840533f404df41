"""Opening a file, zip or folder of annotations, and telling its format from its content."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from annotation.errors import InputError, blaming
from annotation.formats.cocoa import CocoaFile, Scenes, all_scenes
from annotation.formats.cvat import open_cvat
from annotation.formats.documents import Document, open_document, reading
from annotation.formats.instances import Instances, InstancesFile, all_instances
from annotation.formats.label_studio import LabelStudioFile
from annotation.formats.labelme import LabelmeFile
from annotation.formats.panoptic import PanopticFile
from annotation.formats.records import AnnotationFile
from annotation.sources import Source, in_zip, is_clutter, may_be_photo, sources_in

FORMATS = "COCO, LVIS, COCO panoptic, COCOA, labelme, CVAT XML for images and Label Studio JSON"
# How many of a folder's JSON files are looked at, to tell whether it is labelme's.
SAMPLE = 20


@contextmanager
def open_annotations(path: Path) -> Iterator[AnnotationFile]:
    with ExitStack() as stack:
        file = _open(path, stack)
        if not file.has_annotations:
            hint = str(file.bad_records[0]) if file.bad_records else "Add its photos and vocabulary as such."
            raise InputError(f"{file.name} has no annotations. {hint}")
        yield file


def read_instances(path: Path) -> Instances:
    with open_document(_file_at(path), "COCO or LVIS") as document:
        return all_instances(InstancesFile(document))


def read_scenes(path: Path) -> Scenes:
    with open_document(_file_at(path), "COCOA") as document:
        return all_scenes(CocoaFile(document))


def _open(path: Path, stack: ExitStack) -> AnnotationFile:
    is_bundle = path.is_dir() or path.suffix.lower() == ".zip"
    candidates = _annotation_files_in(path) if is_bundle else [_file_at(path)]
    packed = sources_in([path]) if is_bundle else []
    if len(candidates) != 1:
        if any(re.search(rb'"(shapes|imageData)"\s*:', _start(each)) for each in candidates[:SAMPLE]):
            return LabelmeFile(path.name, candidates, packed)
        has = f"{candidates[0].name} and {candidates[1].name}" if candidates else "none"
        raise InputError(f"{path.name} must hold one JSON or XML file of annotations, but has {has}.")
    [source] = candidates
    file: AnnotationFile
    if _start(source).startswith(b"<"):
        file = stack.enter_context(open_cvat(source))
    else:
        document = stack.enter_context(open_document(source, "COCO, LVIS, COCOA, labelme or Label Studio"))
        if "shapes" in document.fields:
            return LabelmeFile(path.name, candidates, packed if is_bundle else _photos_beside(path))
        file = _json_file(document, path, packed if is_bundle else None)
    file.photos = [each for each in packed if _is_in("images", each)]
    return file


def _json_file(document: Document, path: Path, packed: list[Source] | None) -> AnnotationFile:
    first = next(document.records(document.entries), {})
    if "regions" in document.annotation_keys or "regions" in document.fields:
        return CocoaFile(document)
    if "segments_info" in document.annotation_keys:
        labels = _labels_beside(path) if packed is None else _labels_among(packed, document)
        return PanopticFile(document, labels)
    if document.images or "categories" in document.fields:
        return InstancesFile(document)
    if "data" in first:
        return LabelStudioFile(document)
    if "image_id" in first:
        raise InputError(
            f"{document.name} is a bare list of COCO results, which names neither its photos nor its "
            "categories. Put the list as “annotations” in a file that has “images” and “categories”."
        )
    if "annotation_id" in first:
        raise InputError(f"{document.name} is Label Studio's JSON-MIN. Export it again as “JSON”.")
    raise InputError(f"{document.name} is in none of the formats that are read: {FORMATS}.")


def _file_at(path: Path) -> Source:
    return Source(path.name, lambda: path.open("rb"))


def _start(source: Source) -> bytes:
    """Enough of a file to tell its kind, whether it is UTF-8 or UTF-16."""
    with reading(source) as file:
        return file.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _annotation_files_in(path: Path) -> list[Source]:
    """Its JSON files, or else its XML files."""
    with blaming(path.name):
        found = sources_in([path], _may_annotate) if path.is_dir() else in_zip(path, _may_annotate)
    return [each for each in found if each.name.lower().endswith(".json")] or found


def _may_annotate(name: str) -> bool:
    is_manifest = PurePosixPath(name).name == "manifest.json"
    return name.lower().endswith((".json", ".xml")) and not is_clutter(name) and not is_manifest


def _photos_beside(path: Path) -> list[Source]:
    """Only those named like the file: a path written inside an upload must not reach the server's files."""
    return [
        _file_at(each)
        for each in sorted(path.parent.iterdir())
        if each.stem == path.stem and each != path and may_be_photo(each.name) and each.is_file()
    ]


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
