"""Reading a COCOA file, or one annotation saved alone. Outlines stay verbatim, and bad records are listed."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from annotation.errors import InputError
from annotation.formats.instances import (
    BadRecord,
    Id,
    ImageRecord,
    load,
    measure,
    read_image,
    sound,
    without_nulls,
)
from annotation.formats.terms import Term, tidied
from annotation.geometry import Ring, Rle, make_shape
from annotation.scenes import Region

MAX_REGIONS = 1000


@dataclass(slots=True)
class Scenes:
    # Only those that have a scene.
    images: dict[Id, ImageRecord] = field(default_factory=dict)
    scenes: dict[Id, list[Region]] = field(default_factory=dict)
    bad_records: list[BadRecord] = field(default_factory=list)
    # The images that lost a region.
    damaged: set[Id] = field(default_factory=set)


class _File(msgspec.Struct):
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []


class _Annotation(msgspec.Struct):
    image_id: Id
    regions: list[dict[str, Any]]
    url: str = ""


class _Region(msgspec.Struct):
    name: str
    segmentation: list[float | Ring] | Rle
    stuff: bool | int = msgspec.field(default=False, name="isStuff")
    order: float | None = None
    visible_mask: Rle | None = None


def read_scenes(path: Path) -> Scenes:
    content = load(path, dict[str, Any], "COCOA")
    try:
        file = _File(annotations=[content]) if "regions" in content else msgspec.convert(content, _File)
    except msgspec.ValidationError as error:
        raise InputError(f"{path.name} is not a COCOA JSON file: {error}.") from error
    found = Scenes()
    listed = {image.id: image for image in sound("image", file.images, read_image, found.bad_records)}
    for place, raw in enumerate(file.annotations, 1):
        id = raw.get("id", place)
        try:
            annotation = msgspec.convert(without_nulls(raw), _Annotation, strict=False)
            image = listed.get(annotation.image_id) if file.images else _implied_image(annotation)
            if not image:
                raise InputError(f"There is no usable image {annotation.image_id!r}.")
            if image.id in found.scenes:
                raise InputError(f"Image {image.id} has an earlier annotation, and only the first is read.")
            found.scenes[image.id] = _regions(id, annotation, image, found)
            found.images[image.id] = image
        except (InputError, msgspec.ValidationError) as error:
            found.bad_records.append(BadRecord("annotation", id, str(error)))
    if not found.scenes:
        hint = str(found.bad_records[0]) if found.bad_records else "It lists none."
        raise InputError(f"{path.name} has no usable COCOA annotation. {hint}")
    return found


def _implied_image(annotation: _Annotation) -> ImageRecord:
    """Without a list of images, the address names the photo and any visible mask gives its size."""
    name = annotation.url.rpartition("/")[2]
    if not name:
        raise InputError("It has no url to name its photo, and the file lists no images.")
    for region in annotation.regions:
        match region.get("visible_mask"):
            case {"size": [height, width]}:
                return read_image(
                    {"id": annotation.image_id, "width": width, "height": height, "file_name": name}
                )
    return ImageRecord(annotation.image_id, 0, 0, name)


def _regions(id: object, annotation: _Annotation, image: ImageRecord, found: Scenes) -> list[Region]:
    if len(annotation.regions) > MAX_REGIONS:
        raise InputError(f"It has more than the limit of {MAX_REGIONS:,} regions.")
    by_order: dict[float, Region] = {}
    for place, raw in enumerate(annotation.regions, 1):
        try:
            record = msgspec.convert(without_nulls(raw), _Region, strict=False)
            order = place if record.order is None else record.order
            if order in by_order or not math.isfinite(order):
                raise InputError(f"Its order, {order:g}, is no number or is an earlier region's.")
            by_order[order] = _region(record, image)
        except (InputError, msgspec.ValidationError) as error:
            found.bad_records.append(BadRecord("annotation", id, f"Region {place}: {error}"))
            found.damaged.add(image.id)
    if annotation.regions and not by_order:
        raise InputError("None of its regions is usable.")
    return [by_order[order] for order in sorted(by_order)]


def _region(record: _Region, image: ImageRecord) -> Region:
    segmentation: Any = record.segmentation
    if isinstance(segmentation, list) and segmentation:
        nested = isinstance(segmentation[0], list)
        segmentation = msgspec.convert(segmentation if nested else [segmentation], list[Ring])
    if not measure(segmentation, image)[0]:
        raise InputError("Its segmentation has no area.")
    if isinstance(segmentation, list) and image.width:
        # Held to the limits of a drawn outline.
        make_shape([[ring] for ring in segmentation], image.width, image.height, clip=False)
    if record.visible_mask:
        measure(record.visible_mask, image)
    return Region(
        tidied(Term(record.name)).name, bool(record.stuff), segmentation, record.visible_mask or None
    )
