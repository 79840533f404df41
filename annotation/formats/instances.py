"""Reading a COCO or LVIS instances file. Sound records stay verbatim, and bad ones are listed."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from hotcoco import mask as coco

from annotation.errors import InputError
from annotation.formats.terms import CategoryRecord, Term
from annotation.geometry import Rle, Segmentation, to_shapely
from annotation.geometry.shapes import checked_ring

MAX_BYTES = 2 * 1024**3

Id = int | str
Record = TypeVar("Record")


class ImageRecord(msgspec.Struct):
    id: Id
    # Both are 0 for a lone COCOA annotation that gives no size.
    width: Annotated[int, msgspec.Meta(gt=0, le=32_000)]
    height: Annotated[int, msgspec.Meta(gt=0, le=32_000)]
    # The photo's name on disk, even where the file gives only a `coco_url`.
    file_name: str = ""
    coco_url: str = ""
    neg_category_ids: list[int] = []
    not_exhaustive_category_ids: list[int] = []


class AnnotationRecord(msgspec.Struct):
    id: Id
    image_id: Id
    category_id: int
    segmentation: Segmentation
    # Worked out from the segmentation where the file has none.
    area: float = math.nan
    bbox: list[float] = []
    iscrowd: bool | int = False


@dataclass(frozen=True, slots=True)
class BadRecord:
    kind: str
    id: object
    reason: str

    def __str__(self) -> str:
        return f"{self.kind} {self.id}: {self.reason}"


@dataclass(slots=True)
class Instances:
    # Whether the file is LVIS, where a category with no annotation is unknown, not absent.
    federated: bool
    images: dict[Id, ImageRecord] = field(default_factory=dict)
    categories: dict[int, Term] = field(default_factory=dict)
    annotations: list[AnnotationRecord] = field(default_factory=list)
    bad_records: list[BadRecord] = field(default_factory=list)
    # The images that lost an annotation. None stands for a lost one whose image is unknown.
    damaged: set[Id | None] = field(default_factory=set)


class _File(msgspec.Struct):
    images: list[dict[str, Any]]
    categories: list[dict[str, Any]]
    annotations: list[dict[str, Any]] = []


def read_instances(path: Path) -> Instances:
    file = load(path, _File, "COCO or LVIS")
    found = Instances(federated=any("neg_category_ids" in image for image in file.images))
    found.categories = dict(sound("category", file.categories, read_category, found.bad_records))
    images = sound("image", file.images, lambda raw: read_image(raw, found.federated), found.bad_records)
    found.images = {image.id: image for image in images}
    found.annotations = list(
        sound(
            "annotation",
            file.annotations,
            lambda raw: _annotation(raw, found),
            found.bad_records,
            found.damaged,
        )
    )
    return found


def sound(
    kind: str,
    raws: list[dict[str, Any]],
    read: Callable[[Any], Record],
    bad_records: list[BadRecord],
    damaged: set[Id | None] | None = None,
) -> Iterator[Record]:
    """Each record that `read` accepts. The others are listed, and their images are added to `damaged`."""
    ids = set()
    for raw in raws:
        try:
            record = read(without_nulls(raw))
            if raw["id"] in ids:
                raise InputError(f"An earlier {kind} has the same id.")
        except (InputError, msgspec.ValidationError) as error:
            bad_records.append(BadRecord(kind, raw.get("id"), str(error)))
            if damaged is not None:
                damaged.add(_image_id_of(raw))
        else:
            ids.add(raw["id"])
            yield record


def without_nulls(raw: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if value is not None}


def _image_id_of(annotation: dict[str, Any]) -> Id | None:
    image_id = annotation.get("image_id")
    return image_id if isinstance(image_id, int | str) else None


def load(path: Path, layout: type[Record], format: str) -> Record:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES // 1024**3} GB.")
        # Only the standard parser takes NaN, which must cost one record and not the whole file.
        return msgspec.convert(json.loads(path.read_bytes()), layout)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a {format} JSON file: {error}.") from error


def read_category(raw: object) -> tuple[int, Term]:
    category = msgspec.convert(raw, CategoryRecord, strict=False)
    if category.id is None:
        raise InputError("It has no id.")
    return category.id, category.term()


def read_image(raw: object, federated: bool = False) -> ImageRecord:
    image = msgspec.convert(raw, ImageRecord, strict=False)
    image.file_name = image.file_name.replace("\\", "/") or image.coco_url.rpartition("/")[2]
    if not image.file_name:
        raise InputError("It has neither a file_name nor a coco_url.")
    if federated:
        # LVIS v0.5 calls the photos by their 2014 names, but uses the 2017 files.
        image.file_name = re.sub(r"^COCO_[a-z]+2014_", "", image.file_name)
    return image


def _annotation(raw: object, found: Instances) -> AnnotationRecord:
    annotation = msgspec.convert(raw, AnnotationRecord, strict=False)
    if annotation.image_id not in found.images:
        raise InputError(f"There is no usable image {annotation.image_id!r}.")
    if annotation.category_id not in found.categories:
        raise InputError(f"There is no usable category {annotation.category_id}.")
    area, bbox = measure(annotation.segmentation, found.images[annotation.image_id])
    if not area:
        raise InputError("Its segmentation has no area.")
    if not math.isfinite(annotation.area):
        annotation.area = area
    if len(annotation.bbox) != 4 or not math.isfinite(sum(annotation.bbox)):
        annotation.bbox = bbox
    return annotation


def measure(segmentation: Segmentation, image: ImageRecord) -> tuple[float, list[float]]:
    """The area and box of a file's segmentation, if it is well formed."""
    if not segmentation:
        raise InputError("Its segmentation is empty.")
    return (
        _measure_rle(segmentation, image) if isinstance(segmentation, dict) else _measure_rings(segmentation)
    )


def _measure_rle(rle: Rle, image: ImageRecord) -> tuple[float, list[float]]:
    if rle.get("size") != [image.height, image.width]:
        raise InputError(f"Its RLE's size is not the image's [{image.height}, {image.width}].")
    try:
        # Only decoding notices runs that overflow the image.
        coco.decode(rle)
        return float(coco.area(rle)), coco.to_bbox(rle).tolist()
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise InputError(f"Its RLE cannot be read: {error}.") from error


def _measure_rings(rings: list[list[float]]) -> tuple[float, list[float]]:
    points = [checked_ring(ring) for ring in rings]
    corner, far_corner = np.concatenate(points).min(axis=0), np.concatenate(points).max(axis=0)
    area = sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in map(np.transpose, points))
    # The lobes of a ring that crosses itself can cancel out.
    return float(area or to_shapely(rings).area), [*corner.tolist(), *(far_corner - corner).tolist()]
