"""Reading COCO or LVIS truth and results, and selecting from them what the reference evaluators do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from annotation.errors import InputError, blaming
from annotation.scoring import Iou
from annotation.scoring.files import Category, Id, Image, image_named, keyed, read_json
from annotation.scoring.masks import Mask, areas_of, as_rle, boxes_of, checked
from annotation.scoring.objects import IGNORED, Integers, Objects, pair

LVIS_LIMIT = 300
RESULTS = "a list of results, each with image_id, category_id, score, and segmentation or bbox"
NO_BOX = [0.0] * 4


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: int
    id: Id | None = None
    segmentation: Mask | None = None
    bbox: list[float] | None = None
    area: float | None = None
    iscrowd: bool | int | None = None
    ignore: bool | int | None = None


class _Truth(msgspec.Struct):
    images: list[Image]
    annotations: list[_Annotation]
    categories: list[Category]


class Result(msgspec.Struct, gc=False):
    image_id: Id
    category_id: int
    score: float
    segmentation: Mask | None = None
    bbox: list[float] | None = None


@dataclass
class Detections:
    federated: bool
    iou: Iou
    # Both in order of id.
    images: list[Image]
    categories: list[Category]
    truth: Objects
    found: Objects
    notes: list[str]

    def listed(self, field: str) -> list[list[int]]:
        """The places of the categories in one of LVIS's lists, for each image."""
        places = _places(self.categories)
        return [[places[id] for id in getattr(image, field) or () if id in places] for image in self.images]

    def negative_pairs(self) -> Integers:
        if self.federated:
            listed = enumerate(self.listed("neg_category_ids"))
            pairs = np.array([pair(image, each) for image, some in listed for each in some], np.int64)
        else:
            pairs = pair(np.arange(len(self.images)), np.unique(self.truth.categories)[:, None])
        return np.setdiff1d(pairs, self.truth.pairs)


def read_detections(truth_path: Path, results_path: Path, iou: Iou | None, *, federated: bool) -> Detections:
    file: _Truth = read_json(truth_path, _Truth, f"{'LVIS' if federated else 'COCO'} truth")
    results: list[Result] = read_json(results_path, list[Result], RESULTS)
    has_masks = any(each.segmentation for each in results or file.annotations)
    iou = iou or (Iou.SEGM if has_masks else Iou.BBOX)
    images = sorted(file.images, key=lambda image: (isinstance(image.id, str), image.id))
    categories = sorted(file.categories, key=lambda category: category.id)
    with blaming(truth_path.name):
        keyed(((image.id, image) for image in images), "image with the id")
        keyed(((category.id, category) for category in categories), "category with the id")
        if federated:
            _check_federated(images, categories)
        truth = _true_objects(file.annotations, images, categories, iou, federated)
    with blaming(results_path.name):
        found = _found_objects(results, images, categories, iou)
    detections = Detections(federated, iou, images, categories, truth, found, _notes(file, results, iou))
    if federated:
        _select_as_lvis(detections)
    elif any(image.neg_category_ids is not None for image in images):
        detections.notes.append("The truth is LVIS. Scored as COCO, objects nobody checked count as false.")
    return detections


def _places(records: Sequence[Image | Category]) -> dict[Any, int]:
    return {record.id: place for place, record in enumerate(records)}


def _check_federated(images: list[Image], categories: list[Category]) -> None:
    for image in images:
        for field in ("neg_category_ids", "not_exhaustive_category_ids"):
            if getattr(image, field) is None:
                raise InputError(f"Image {image.id!r} has no {field}. Score a COCO file as coco.")
    for category in categories:
        if category.frequency not in ("r", "c", "f"):
            raise InputError(f"Category {category.id} needs a frequency of r, c or f.")


def _true_objects(
    annotations: list[_Annotation], images: list[Image], categories: list[Category], iou: Iou, federated: bool
) -> Objects:
    image_places, category_places = _places(images), _places(categories)
    masks, boxes, areas = [], [], []
    for place, each in enumerate(annotations):
        try:
            image = images[image_named(each.image_id, image_places)]
            if each.category_id not in category_places:
                raise InputError(f"Its category_id, {each.category_id}, is not among the categories.")
            box, area = _box(each.bbox), each.area
            if iou == Iou.SEGM:
                masks.append(checked(each.segmentation, image))
            if area is None and box and not each.segmentation:
                area = box[2] * box[3]
            if area is None or not box or isinstance(each.segmentation, dict):
                rles = [as_rle(each.segmentation, image)]
                pixels = areas_of(rles, lambda _: "segmentation")[0]
                box, area = box or boxes_of(rles)[0].tolist(), pixels if area is None else area
        except InputError as error:
            name = f"[{place}]" if each.id is None else repr(each.id)
            raise InputError(f"annotation {name}: {error}") from error
        boxes.append(box)
        # Only lvis-api reads `ignore`, and only pycocotools `iscrowd`.
        areas.append(IGNORED if federated and each.ignore and area > 0 else area)
    return Objects(
        np.array([image_places[each.image_id] for each in annotations], np.int64),
        np.array([category_places[each.category_id] for each in annotations], np.int64),
        np.array(areas, np.float64),
        np.array(boxes, np.float64).reshape(-1, 4),
        masks if iou == Iou.SEGM else None,
        crowds=np.array([bool(each.iscrowd) and not federated for each in annotations], np.int64),
    )


def _found_objects(
    results: list[Result], images: list[Image], categories: list[Category], iou: Iou
) -> Objects:
    image_places, category_places = _places(images), _places(categories)
    # The first result decides, in both references, whether sizes are those of boxes or of masks.
    sized_by_box = bool(results and results[0].bbox)
    needs_masks = iou == Iou.SEGM or not sized_by_box or not all(each.bbox for each in results)
    rles, boxes = [], []
    for place, each in enumerate(results):
        try:
            image = images[image_named(each.image_id, image_places)]
            if not (box := _box(each.bbox)) and not each.segmentation:
                raise InputError("It has neither a segmentation nor a bbox.")
            boxes.append(box or NO_BOX)
            if needs_masks:
                rles.append(as_rle(each.segmentation or _rectangle(*box), image))
        except InputError as error:
            raise InputError(f"result [{place}]: {error}") from error
    pixels = areas_of(rles, lambda place: f"result [{place}]")
    columns = np.array(boxes, np.float64).reshape(-1, 4)
    if sized_by_box or iou == Iou.BBOX:
        boxless = [place for place, each in enumerate(results) if not each.bbox]
        columns[boxless] = boxes_of([rles[place] for place in boxless])
    scores = np.array([each.score for each in results], np.float64)
    if len(unsound := np.flatnonzero(~np.isfinite(scores + columns.sum(axis=1)))):
        raise InputError(f"result [{unsound[0]}]: Its score and bbox must be finite numbers.")
    return Objects(
        np.array([image_places[each.image_id] for each in results], np.int64),
        np.array([category_places.get(each.category_id, len(categories)) for each in results], np.int64),
        columns[:, 2] * columns[:, 3] if sized_by_box else pixels,
        columns,
        rles if iou == Iou.SEGM else None,
        scores,
    )


def _box(bbox: list[float] | None) -> list[float]:
    if bbox and len(bbox) != 4:
        raise InputError(f"Its bbox has {len(bbox)} numbers, but needs x, y, width and height.")
    return bbox or []


def _rectangle(x: float, y: float, width: float, height: float) -> Mask:
    return [[x, y, x, y + height, x + width, y + height, x + width, y]]


def _select_as_lvis(detections: Detections) -> None:
    """The limit comes first, so a result that is dropped later still takes one of its image's places."""
    found = detections.found
    order = np.lexsort((-found.scores, found.images))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(found.images[order], found.images[order])
    detections.truth = detections.truth.only(detections.truth.areas > 0)
    verified = np.isin(found.pairs, np.concatenate([detections.truth.pairs, detections.negative_pairs()]))
    detections.found = found.only((ranks < LVIS_LIMIT) & (found.areas > 0) & verified)


def _notes(file: _Truth, results: list[Result], iou: Iou) -> list[str]:
    notes = [] if results else ["There are no predictions."]
    known = {category.id for category in file.categories}
    if unknown := Counter(each.category_id for each in results if each.category_id not in known):
        notes.append(
            f"Predictions left out, as the truth lacks their category_id (such as {min(unknown)}): "
            f"{unknown.total():,}. Check that the model writes the truth's ids, not class indices."
        )
    if iou == Iou.SEGM and not all(each.segmentation for each in results):
        notes.append("Predictions that have no segmentation are scored as filled boxes.")
    elif iou == Iou.SEGM and results and results[0].bbox:
        notes.append("Predictions count as small, medium or large by their bbox, as in other evaluators.")
    ids = {each.id for each in file.annotations}
    if 0 in ids or len(ids) < len(file.annotations):
        notes.append("The truth has an annotation id of 0, or repeats one. Other evaluators misscore those.")
    return notes
