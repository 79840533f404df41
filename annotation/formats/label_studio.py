"""Reading Label Studio's JSON export: a list of tasks, whose coordinates are percentages of the image."""

import re
from collections import Counter
from functools import partial
from urllib.parse import unquote

import msgspec

from annotation.errors import InputError
from annotation.formats.documents import Document, Raw
from annotation.formats.drawings import Drawing, DrawingsFile, no_area
from annotation.formats.records import BadRecord, Id, ImageRecord, read_image, without_nulls
from annotation.geometry import Segmentation
from annotation.geometry.figures import box_ring, ellipse_ring

KINDS = ("polygon", "rectangle", "ellipse", "keypoint", "brush")
# A result of any other kind that has one of these is drawn on the image too, and must not vanish.
GEOMETRY = {"points", "vertices", "x", "rle", "imageDataURL"}

_UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?([0-9a-f]{8}-([^/]+))$")
_PHOTO = re.compile(r"\.(jpe?g|png|webp|tiff?|gif|bmp|avif|heic)\b", re.IGNORECASE)


class _Result(msgspec.Struct):
    type: str
    id: Id | None = None
    # The name of the photo that it is drawn on.
    to_name: str | None = None
    value: Raw = {}
    original_width: int | None = None
    original_height: int | None = None


class _Answer(msgspec.Struct):
    result: list[_Result]
    id: Id | None = None
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(msgspec.Struct):
    data: Raw
    annotations: list[_Answer] = []
    # An export may give only their ids.
    predictions: list[_Answer | int] = []


class _Box(msgspec.Struct):
    x: float
    y: float
    width: float
    height: float
    rotation: float = 0


class _Ellipse(msgspec.Struct, rename="camel"):
    x: float
    y: float
    radius_x: float
    radius_y: float
    rotation: float = 0


class LabelStudioFile(DrawingsFile):
    """An image's id is its task's, and a shape's is its region's."""

    format = "Label Studio"

    def __init__(self, document: Document) -> None:
        super().__init__(document.name)
        self._document = document
        self._places: dict[Id, int] = {}
        for number, place in enumerate(document.entries, 1):
            [raw] = document.records([place])
            id = str(raw.get("id", f"#{number}"))
            try:
                self._add_task(id, _task(raw))
                self._places[id] = place
            except (InputError, msgspec.ValidationError) as error:
                self.bad_records.append(BadRecord("task", id, str(error)))
        self._name_uploads()

    def drawings(self, id: Id) -> list[Drawing]:
        [raw] = self._document.records([self._places[id]])
        return _drawings(_answers(_task(raw))[0])

    def _add_task(self, id: str, task: _Task) -> None:
        answer, *others = _answers(task)
        image = ImageRecord(id, 0, 0, _path(task.data, answer))
        if sized := next((each for each in answer.result if each.original_width), None):
            size = {"width": sized.original_width, "height": sized.original_height}
            image = read_image({"id": id, "file_name": image.file_name, **size})
        self.add_image(image, _drawings(answer))
        reason = "Only one annotation of a task is read: its ground truth, or else its first."
        self.bad_records += [BadRecord("annotation", other.id, reason, id) for other in others]

    def _name_uploads(self) -> None:
        """Drop the prefix that an upload was given, unless it is all that tells two photos apart."""
        uploads = [
            (image, found) for image in self.images.values() if (found := _UPLOAD.search(image.file_name))
        ]
        uses = Counter(found[2] for _, found in uploads)
        for image, found in uploads:
            image.file_name = found[2] if uses[found[2]] == 1 else found[1]


def _task(raw: Raw) -> _Task:
    return msgspec.convert(without_nulls(raw), _Task, strict=False)


def _answers(task: _Task) -> list[_Answer]:
    """The one to read comes first."""
    given = task.annotations or [each for each in task.predictions if isinstance(each, _Answer)]
    kept = [each for each in given if not each.was_cancelled]
    if not kept:
        raise InputError("Its annotator skipped it." if given else "It has no annotation or prediction.")
    return sorted(kept, key=lambda each: not each.ground_truth)


def _path(data: Raw, answer: _Answer) -> str:
    """The path of the photo that the answer is drawn on. An address is never fetched."""
    targets = {each.to_name for each in answer.result if each.to_name and GEOMETRY & each.value.keys()}
    target, *others = targets or {""}
    if others:
        raise InputError("Its regions are on several photos. Only tasks of one photo are read.")
    photos = {key: value for key, value in data.items() if isinstance(value, str) and _PHOTO.search(value)}
    only = next(iter(photos.values())) if len(photos) == 1 else None
    address = photos.get(target) or data.get("image") or only
    if not isinstance(address, str):
        raise InputError("Its data does not name one photo.")
    local = re.search(r"[?&]d=([^&]+)", address)
    return unquote(local[1] if local else address.partition("?")[0]).replace("\\", "/")


def _drawings(answer: _Answer) -> list[Drawing]:
    # Where the tool and the labels are separate controls, a region has a result from each.
    regions: dict[Id, list[_Result]] = {}
    for number, result in enumerate(answer.result, 1):
        regions.setdefault(result.id or f"#{number}", []).append(result)
    drawings = []
    for id, results in regions.items():
        labels = [label for result in results for label in _labels(result)]
        values = [(result.type.removesuffix("labels"), result.value) for result in results]
        drawn = [(kind, value) for kind, value in values if kind in KINDS]
        for kind, value in drawn or [(kind, value) for kind, value in values if GEOMETRY & value.keys()][:1]:
            draw = partial(_draw, kind, value)
            drawings += [Drawing(id, label, draw, id, kind != "keypoint") for label in labels or [""]]
    return drawings


def _labels(result: _Result) -> list[str]:
    listed = result.value.get(result.type) or result.value.get("labels")
    return list(map(str, listed)) if result.type.endswith("labels") and isinstance(listed, list) else []


def _draw(kind: str, value: Raw, image: ImageRecord) -> Segmentation:
    across, down = image.width / 100, image.height / 100
    match kind:
        case "polygon":
            points = msgspec.convert(value.get("points"), list[tuple[float, float]], strict=False)
            return [[number for x, y in points for number in (x * across, y * down)]]
        case "rectangle":
            box = msgspec.convert(without_nulls(value), _Box, strict=False)
            left, top = box.x * across, box.y * down
            right, bottom = left + box.width * across, top + box.height * down
            return [box_ring(left, top, right, bottom, box.rotation, pivot=(left, top))]
        case "ellipse":
            oval = msgspec.convert(without_nulls(value), _Ellipse, strict=False)
            radii = oval.radius_x * across, oval.radius_y * down
            return [ellipse_ring(oval.x * across, oval.y * down, *radii, oval.rotation)]
        case "keypoint":
            raise no_area(kind)
    raise InputError(f"A region of the kind “{kind}” is not supported. Use polygons.")
