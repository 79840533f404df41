"""What every reader of annotations gives: images and categories first, then one image's content at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Annotated, Any, TypeVar

import msgspec

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw
from annotation.formats.terms import CategoryRecord, Term, plain
from annotation.geometry import Segmentation
from annotation.geometry.bulk import point_on
from annotation.scenes import Region
from annotation.sources import Source

MAX_LICENCE, MAX_CREDIT = 200, 500
# LVIS v0.5 calls the photos by their 2014 names, but uses the 2017 files.
NAME_OF_2014 = re.compile(r"^COCO_[a-z]+2014_")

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
    licence: str = ""
    credit: str = ""


class AnnotationRecord(msgspec.Struct):
    id: Id
    image_id: Id
    category_id: int
    segmentation: Segmentation
    # Worked out from the segmentation where the file has none.
    area: float
    bbox: list[float]
    iscrowd: bool | int = False
    # The segmentation as compact JSON, and a point inside it. Both are worked out if no text is given.
    text: bytes = b""
    point: tuple[float, float] = (0, 0)

    def __post_init__(self) -> None:
        if not self.text:
            self.text, self.point = msgspec.json.encode(self.segmentation), point_on(self.segmentation)


@dataclass(frozen=True, slots=True)
class BadRecord:
    kind: str
    id: object
    reason: str
    # For an id that is unique only within its image.
    image_id: Id | None = None

    def __str__(self) -> str:
        within = "" if self.image_id is None else f" of image {self.image_id}"
        return f"{self.kind} {self.id}{within}: {self.reason}"


@dataclass(slots=True)
class Content:
    """What a file says of one image: separate objects, or a scene."""

    image: ImageRecord
    objects: list[AnnotationRecord] = field(default_factory=list)
    # Nearest first.
    regions: list[Region] | None = None
    # The category ids of the records that were refused. None stands for one whose category is unknown.
    lost: set[int | None] = field(default_factory=set)

    @property
    def is_usable(self) -> bool:
        """Whether it says anything. An image that lost all of its records is not an empty one."""
        return bool(self.objects or self.regions or not self.lost)


class AnnotationFile(ABC):
    """An open file in any format. Whatever it refuses, on opening or later, is added to `bad_records`."""

    format: str
    # Whether a category with no annotation on an image is unknown there, not absent.
    federated = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.images: dict[Id, ImageRecord] = {}
        self.categories: dict[int, Term] = {}
        self.bad_records: list[BadRecord] = []
        self.has_annotations = False
        # Photos that came with it, or inside it.
        self.photos: Sequence[Source] = ()

    @abstractmethod
    def read(self, image: ImageRecord) -> Content:
        """The content of one of `images`, whose size may have been filled in. Read each once."""

    def read_all(self, images: Iterable[ImageRecord]) -> Iterator[Content]:
        """As `read`, in order, but faster where a format can check many images at once."""
        return map(self.read, images)


class CocoFamilyFile(AnnotationFile):
    """A JSON file with lists of images, annotations and categories."""

    def __init__(self, document: Document) -> None:
        super().__init__(document.name)
        self.document = document
        self.has_annotations = bool(document.annotations)

    def list_images(self) -> None:
        """Annotations of images that cannot be used are refused here, since nobody will ask for them."""
        raws = self.document.records(self.document.images)
        licences = _licences(self.document.fields.get("licenses"))
        lvis = self.format.startswith("LVIS")
        images = self.sound("image", raws, lambda raw: read_image(raw | _rights(raw, licences), lvis), set())
        self.images = {image.id: image for image in images}
        self.bad_records += [
            BadRecord("annotation", raw.get("id", id), f"There is no usable image {id!r}.")
            for id in self.document.annotations
            if id not in self.images
            for raw in self.document.annotations_of(id)
        ]

    def list_categories(self) -> None:
        try:
            raws = msgspec.convert(self.document.fields.get("categories"), list[Raw])
        except msgspec.ValidationError as error:
            raise InputError(
                f"{self.name} is not a COCO or LVIS JSON file: it has no list of categories."
            ) from error
        self.categories = dict(sorted(self.sound("category", raws, read_category, set()), key=itemgetter(0)))

    def sound(
        self,
        kind: str,
        raws: Iterable[Raw],
        read: Callable[[Raw], Record],
        ids: set[Any],
        lost: set[int | None] | None = None,
        within: Id | None = None,
    ) -> Iterator[Record]:
        """Each record that `read` accepts, and whose id is new to `ids`. The others are listed."""
        for raw in raws:
            try:
                record = read(without_nulls(raw))
                if raw["id"] in ids:
                    raise InputError(f"An earlier {kind} has the same id.")
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord(kind, raw.get("id"), str(error), within))
                if lost is not None:
                    category = raw.get("category_id")
                    lost.add(category if isinstance(category, int) and category in self.categories else None)
            else:
                ids.add(raw["id"])
                yield record

    def check_category(self, id: int) -> None:
        if id not in self.categories:
            raise InputError(f"There is no usable category {id}.")

    def only_annotation(self, image: ImageRecord) -> Raw:
        """Where an annotation covers a whole image: the first one."""
        first, *others = self.document.annotations_of(image.id)
        reason = f"Image {image.id} has an earlier annotation, and only the first is read."
        self.bad_records += [BadRecord("annotation", raw.get("id", image.id), reason) for raw in others]
        return without_nulls(first)


def without_nulls(raw: Raw) -> Raw:
    return {key: value for key, value in raw.items() if value is not None}


def _licences(listed: object) -> dict[str, str]:
    """Each licence's name and address, by its id."""
    entries = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return {
        str(each.get("id")): " ".join(str(each[key]) for key in ("name", "url") if each.get(key))
        for each in entries
    }


def _rights(image: Raw, licences: dict[str, str]) -> Raw:
    licence = licences.get(str(image.get("license")), "")
    credit = str(image.get("credit") or image.get("flickr_url") or "")
    return {"licence": plain(licence)[:MAX_LICENCE], "credit": plain(credit)[:MAX_CREDIT]}


def read_category(raw: object) -> tuple[int, Term]:
    category = msgspec.convert(raw, CategoryRecord, strict=False)
    if category.id is None:
        raise InputError("It has no id.")
    return category.id, category.term()


def read_image(raw: object, lvis: bool = False) -> ImageRecord:
    image = msgspec.convert(raw, ImageRecord, strict=False)
    image.file_name = image.file_name.replace("\\", "/") or image.coco_url.rpartition("/")[2]
    if not image.file_name:
        raise InputError("It has neither a file_name nor a coco_url.")
    if lvis:
        image.file_name = NAME_OF_2014.sub("", image.file_name)
    return image
