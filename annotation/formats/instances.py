"""Reading COCO or LVIS instances. Sound records stay verbatim, but for a clip at the image's border."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import mul
from typing import Any

import msgspec
from hotcoco import mask as coco

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw
from annotation.formats.plain_polygons import plain_polygons
from annotation.formats.records import (
    NAME_OF_2014,
    AnnotationFile,
    AnnotationRecord,
    BadRecord,
    CocoFamilyFile,
    Content,
    Id,
    ImageRecord,
    without_nulls,
)
from annotation.formats.terms import Term
from annotation.geometry import MAX_VERTICES, Ring, Rle, Segmentation, make_shape, to_shapely
from annotation.geometry.bulk import are_simple
from annotation.geometry.shapes import MAX_LENGTH, checked_ring

# How much JSON is checked at once.
BATCH_BYTES = 256 * 1024
LVIS_BY_CATEGORIES = {1230: "LVIS v0.5", 1203: "LVIS v1"}


class _Annotation(msgspec.Struct):
    id: Id
    category_id: int
    segmentation: Segmentation
    area: float = math.nan
    bbox: list[float] = []
    iscrowd: bool | int = False


class _Rle(msgspec.Struct):
    size: list[int]
    counts: str | list[int]


class InstancesFile(CocoFamilyFile):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.federated = any("neg_category_ids" in raw for raw in document.records(document.images))
        self._ids: set[Any] = set()
        self.list_categories()
        self.format = self._lvis_version() if self.federated else "COCO"
        self.list_images()
        self.has_annotations |= any(
            image.neg_category_ids or image.not_exhaustive_category_ids for image in self.images.values()
        )

    def _lvis_version(self) -> str:
        """No file states it. The vocabulary tells, or in an excerpt the way that photos are named."""
        if version := LVIS_BY_CATEGORIES.get(len(self.categories)):
            return version
        name = next(self.document.records(self.document.images)).get("file_name")
        return "LVIS v1" if not name else "LVIS v0.5" if NAME_OF_2014.match(str(name)) else "LVIS"

    def read(self, image: ImageRecord) -> Content:
        return next(self.read_all([image]))

    def read_all(self, images: Iterable[ImageRecord]) -> Iterator[Content]:
        batch: list[tuple[ImageRecord, list[bytes]]] = []
        size = 0
        for image in images:
            texts = list(self.document.texts(self.document.annotations.get(image.id, ())))
            batch.append((image, texts))
            size += sum(map(len, texts))
            if size >= BATCH_BYTES:
                yield from self._contents(batch)
                batch, size = [], 0
        yield from self._contents(batch)

    def _contents(self, batch: list[tuple[ImageRecord, list[bytes]]]) -> Iterator[Content]:
        plain = iter(plain_polygons([(text, image) for image, texts in batch for text in texts]))
        for image, texts in batch:
            content = Content(image)
            for number, text in enumerate(texts, 1):
                record = next(plain)
                if record and record.category_id in self.categories and record.id not in self._ids:
                    self._ids.add(record.id)
                    content.objects.append(record)
                else:
                    # A model's predictions have no ids.
                    raw = {"id": f"#{number} of image {image.id}"} | without_nulls(self.document.parsed(text))
                    read = partial(self._object, image=image)
                    content.objects += self.sound("annotation", [raw], read, self._ids, content.lost)
            yield content

    def _object(self, raw: Raw, image: ImageRecord) -> AnnotationRecord:
        record = msgspec.convert(raw, _Annotation, strict=False)
        self.check_category(record.category_id)
        segmentation = record.segmentation
        area, bbox = measure(segmentation, image)
        if not area:
            raise InputError("Its segmentation has no area.")
        if isinstance(segmentation, list) and not _is_inside(bbox, image):
            shape = make_shape([[ring] for ring in segmentation], image.width, image.height)
            segmentation, area, bbox = shape.segmentation, shape.area, shape.bbox
        else:
            if 0 < record.area < math.inf:
                area = record.area
            elif isinstance(segmentation, list) and not all(are_simple([segmentation])):
                area = make_shape([[ring] for ring in segmentation], image.width, image.height).area
            if len(record.bbox) == 4 and math.isfinite(sum(record.bbox)):
                bbox = record.bbox
        return AnnotationRecord(
            record.id, image.id, record.category_id, segmentation, area, bbox, record.iscrowd
        )


@dataclass(slots=True)
class Instances:
    """A whole file in memory."""

    federated: bool
    images: dict[Id, ImageRecord]
    categories: dict[int, Term]
    bad_records: list[BadRecord]
    annotations: list[AnnotationRecord] = field(default_factory=list)
    # The images that lost an annotation. None stands for a lost one whose image is unknown.
    damaged: set[Id | None] = field(default_factory=set)


def all_instances(file: AnnotationFile) -> Instances:
    found = Instances(file.federated, file.images, file.categories, file.bad_records)
    if isinstance(file, CocoFamilyFile) and None in file.document.annotations:
        found.damaged.add(None)
    for content in file.read_all(file.images.values()):
        found.annotations += content.objects
        if content.lost:
            found.damaged.add(content.image.id)
    return found


def measure(segmentation: Segmentation, image: ImageRecord) -> tuple[float, list[float]]:
    """The area and box of a file's segmentation, if it is well formed."""
    if not segmentation:
        raise InputError("Its segmentation is empty.")
    return (
        _measure_rle(segmentation, image) if isinstance(segmentation, dict) else _measure_rings(segmentation)
    )


def _is_inside(bbox: list[float], image: ImageRecord) -> bool:
    left, top, width, height = bbox
    return min(left, top, image.width - left - width, image.height - top - height) > -1e-6


def _measure_rle(rle: Rle, image: ImageRecord) -> tuple[float, list[float]]:
    """Also puts it into COCO's own form, where a tool wrote 480.0 for 480 or added keys."""
    tidy = msgspec.convert(rle, _Rle, strict=False)
    rle.clear()
    rle.update(size=tidy.size, counts=tidy.counts)
    if tidy.size != [image.height, image.width]:
        raise InputError(f"Its RLE's size is not the image's [{image.height}, {image.width}].")
    try:
        # Only decoding notices runs that overflow the image.
        coco.decode(rle)
        return float(coco.area(rle)), coco.to_bbox(rle).tolist()
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise InputError(f"Its RLE cannot be read: {error}.") from error


def _measure_rings(rings: list[Ring]) -> tuple[float, list[float]]:
    """In plain Python, which is several times faster than numpy on rings of the usual length."""
    area = 0.0
    xs: list[float] = []
    ys: list[float] = []
    for ring in rings:
        if len(ring) < 6 or len(ring) % 2 or not math.hypot(*ring) < MAX_LENGTH:
            checked_ring(ring)
        x, y = ring[::2], ring[1::2]
        area += abs(sum(map(mul, x, y[1:] + y[:1])) - sum(map(mul, y, x[1:] + x[:1]))) / 2
        xs += x
        ys += y
    if len(xs) > MAX_VERTICES:
        raise InputError(f"It has {len(xs):,} points. The limit is {MAX_VERTICES:,}.")
    left, top = min(xs), min(ys)
    # The lobes of a ring that crosses itself can cancel out.
    return area if area > 1e-6 else to_shapely(rings).area, [left, top, max(xs) - left, max(ys) - top]
