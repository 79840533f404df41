"""Reading COCO panoptic: a JSON file, and a PNG of segment ids for each image. Segments become objects."""

from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw
from annotation.formats.names import by_file_name, named
from annotation.formats.pictures import open_labels
from annotation.formats.records import AnnotationRecord, BadRecord, CocoFamilyFile, Content, ImageRecord
from annotation.geometry.raster import area_of, bbox_of, encoded
from annotation.sources import Source

MAX_SEGMENTS = 1000
VOID = 0


class _Annotation(msgspec.Struct):
    file_name: str
    segments_info: list[Raw]


class _Segment(msgspec.Struct):
    id: int
    category_id: int
    iscrowd: bool | int = False


class PanopticFile(CocoFamilyFile):
    format = "COCO panoptic"

    def __init__(self, document: Document, pictures: Iterable[Source]) -> None:
        super().__init__(document)
        self._pictures = by_file_name(pictures)
        self.list_categories()
        self.list_images()
        self.images = {id: image for id, image in self.images.items() if id in document.annotations}

    def read(self, image: ImageRecord) -> Content:
        try:
            annotation = msgspec.convert(self.only_annotation(image), _Annotation, strict=False)
            if len(annotation.segments_info) > MAX_SEGMENTS:
                raise InputError(f"It has more than the limit of {MAX_SEGMENTS:,} segments.")
            owners = self._owners(annotation.file_name, image)
        except (InputError, msgspec.ValidationError) as error:
            self.bad_records.append(BadRecord("image", image.id, str(error)))
            return Content(image, lost={None})
        content = Content(image)
        content.objects += self.sound(
            "segment",
            annotation.segments_info,
            lambda raw: self._object(raw, image, owners),
            set(),
            content.lost,
            within=image.id,
        )
        labelled = np.count_nonzero(owners != VOID)
        unlisted = labelled - int(sum(each.area for each in content.objects))
        if unlisted and not content.lost:
            reason = f"{annotation.file_name} has {unlisted:,} pixels whose ids are not in segments_info."
            self.bad_records.append(BadRecord("image", image.id, reason))
            content.lost.add(None)
        return content

    def _owners(self, name: str, image: ImageRecord) -> NDArray[np.uint32]:
        source = named(name, self._pictures)
        if source is None:
            raise InputError(f"There is no PNG named {name}.")
        picture = open_labels(source)
        if picture.size != (image.width, image.height):
            raise InputError(
                f"{name} is {picture.width} by {picture.height} pixels, "
                f"but its image is {image.width} by {image.height}."
            )
        # Optimisers save few colours as a palette, which changes none of them.
        red, green, blue = (np.asarray(band, np.uint32) for band in picture.convert("RGB").split())
        return np.asfortranarray(red | green << 8 | blue << 16)

    def _object(self, raw: Raw, image: ImageRecord, owners: NDArray[np.uint32]) -> AnnotationRecord:
        """Its area and box are counted, since a stale one silently changes PQ."""
        segment = msgspec.convert(raw, _Segment, strict=False)
        self.check_category(segment.category_id)
        rle = encoded(owners == segment.id)
        if segment.id == VOID or not area_of(rle):
            raise InputError("No pixel of the PNG has its id. An id is R + 256 G + 65536 B, and 0 is void.")
        return AnnotationRecord(
            segment.id, image.id, segment.category_id, rle, area_of(rle), [*bbox_of(rle)], segment.iscrowd
        )
