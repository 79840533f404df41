"""Reading a COCOA file, or one annotation saved alone. Outlines stay verbatim, and bad records are listed."""

import math
from dataclasses import dataclass, field
from typing import Any

import msgspec

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw
from annotation.formats.instances import measure
from annotation.formats.records import (
    AnnotationFile,
    BadRecord,
    CocoFamilyFile,
    Content,
    Id,
    ImageRecord,
    read_image,
    without_nulls,
)
from annotation.formats.terms import Term, tidied
from annotation.geometry import Ring, Rle, make_shape, rle_of
from annotation.geometry.raster import area_of
from annotation.scenes import Region

MAX_REGIONS = 1000


class _Annotation(msgspec.Struct):
    image_id: Id
    regions: list[Raw]
    url: str = ""


class _Region(msgspec.Struct):
    name: str
    segmentation: list[float | Ring] | Rle
    stuff: bool | int = msgspec.field(default=False, name="isStuff")
    order: float | None = None
    visible_mask: Rle | None = None


class CocoaFile(CocoFamilyFile):
    format = "COCOA"
    # Names are free text, so a scene rules no category out.
    federated = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        if "regions" in document.fields:
            document.add("annotations", document.fields)
            self.has_annotations = True
        if document.images:
            self.list_images()
            self.images = {id: image for id, image in self.images.items() if id in document.annotations}
        else:
            self._imply_images()

    def _imply_images(self) -> None:
        for id in self.document.annotations:
            raw = without_nulls(next(self.document.annotations_of(id)))
            try:
                image = _implied_image(msgspec.convert(raw, _Annotation, strict=False))
                self.images[image.id] = image
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord("annotation", raw.get("id", id), str(error)))

    def read(self, image: ImageRecord) -> Content:
        raw = self.only_annotation(image)
        id = raw.get("id", image.id)
        try:
            return self._scene(id, msgspec.convert(raw, _Annotation, strict=False).regions, image)
        except (InputError, msgspec.ValidationError) as error:
            self.bad_records.append(BadRecord("annotation", id, str(error)))
            return Content(image, lost={None})

    def _scene(self, id: object, raws: list[Raw], image: ImageRecord) -> Content:
        if len(raws) > MAX_REGIONS:
            raise InputError(f"It has more than the limit of {MAX_REGIONS:,} regions.")
        content = Content(image)
        by_order: dict[float, Region] = {}
        for place, raw in enumerate(raws, 1):
            try:
                record = msgspec.convert(without_nulls(raw), _Region, strict=False)
                order = place if record.order is None else record.order
                if order in by_order or not math.isfinite(order):
                    raise InputError(f"Its order, {order:g}, is no number or is an earlier region's.")
                by_order[order] = _region(record, image)
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord("annotation", id, f"Region {place}: {error}"))
                content.lost.add(None)
        content.regions = [by_order[order] for order in sorted(by_order)]
        return content


@dataclass(slots=True)
class Scenes:
    """A whole file in memory."""

    bad_records: list[BadRecord]
    # Only those that have a scene.
    images: dict[Id, ImageRecord] = field(default_factory=dict)
    scenes: dict[Id, list[Region]] = field(default_factory=dict)
    # The images that lost a region.
    damaged: set[Id] = field(default_factory=set)


def all_scenes(file: AnnotationFile) -> Scenes:
    found = Scenes(file.bad_records)
    for id, image in file.images.items():
        content = file.read(image)
        if content.is_usable:
            found.images[id], found.scenes[id] = image, content.regions or []
        if content.lost:
            found.damaged.add(id)
    if not found.scenes:
        hint = str(found.bad_records[0]) if found.bad_records else "It lists none."
        raise InputError(f"{file.name} has no usable COCOA annotation. {hint}")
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
        if not area_of(rle_of(segmentation, image.width, image.height)):
            raise InputError("It covers no pixel of the image.")
    if record.visible_mask:
        measure(record.visible_mask, image)
    return Region(
        tidied(Term(record.name)).name, bool(record.stuff), segmentation, record.visible_mask or None
    )
