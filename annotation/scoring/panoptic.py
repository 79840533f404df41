"""Scoring one COCO panoptic file against another."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotation.errors import InputError, blaming
from annotation.formats.names import by_file_name, named
from annotation.formats.pictures import open_labels
from annotation.scoring import Scores
from annotation.scoring.files import Category, Id, check_size, keyed, pictures_with, read_json, why_missing
from annotation.scoring.quality import (
    VOID,
    Outcome,
    Segment,
    by_category,
    match_segments,
    overlaps,
    panoptic_quality,
    pixels_by_id,
)

THREADS = 4


class _Segment(msgspec.Struct, gc=False):
    id: int
    category_id: int
    iscrowd: bool | int | None = None
    area: float | None = None


class _Annotation(msgspec.Struct):
    image_id: Id
    file_name: str
    segments_info: list[_Segment]


class _Document(msgspec.Struct):
    annotations: list[_Annotation]
    categories: list[Category] = []


class _File:
    def __init__(self, path: Path) -> None:
        document: _Document = read_json(path, _Document, "a COCO panoptic file")
        self.name, self.categories = path.name, document.categories
        self._pictures = by_file_name(pictures_with(path))
        with blaming(self.name):
            pairs = ((each.image_id, each) for each in document.annotations)
            self.annotations: dict[Id, _Annotation] = keyed(pairs, "annotation of image")

    def read(
        self, image: Id, categories: dict[int, Category]
    ) -> tuple[NDArray[np.uint32], dict[int, Segment]]:
        with blaming(f"{self.name}: image {image!r}"):
            if not (annotation := self.annotations.get(image)):
                hint = why_missing(image, self.annotations)
                raise InputError(f"It has no prediction. Every image of the truth needs one. {hint}")
            listed = keyed(((each.id, each) for each in annotation.segments_info), "segment with the id")
            for each in listed.values():
                if each.id == VOID:
                    raise InputError("A segment has the id 0, which means void.")
                if each.category_id not in categories:
                    raise InputError(f"Segment {each.id} has the unknown category_id {each.category_id}.")
            if not (source := named(annotation.file_name, self._pictures)):
                raise InputError(f"There is no PNG named {annotation.file_name}.")
            ids = np.asarray(open_labels(source).convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
        return ids, {
            id: Segment(each.category_id, bool(each.iscrowd), each.area) for id, each in listed.items()
        }


def things_among(categories: list[Category]) -> set[int]:
    if not categories:
        raise InputError("It lists no categories.")
    for category in categories:
        if category.isthing is None:
            raise InputError(f"Category {category.id} has no isthing.")
    return {category.id for category in categories if category.isthing}


def score_panoptic(truth_path: Path, predictions_path: Path) -> Scores:
    truth, predictions = _File(truth_path), _File(predictions_path)
    categories = {category.id: category for category in truth.categories}
    with blaming(truth.name):
        things = things_among(truth.categories)
    pool = ThreadPoolExecutor(THREADS)
    try:
        images = list(pool.map(lambda id: _compare(id, truth, predictions, categories), truth.annotations))
    finally:
        pool.shutdown(cancel_futures=True)
    outcomes = [outcome for some, _ in images for outcome in some]
    notes = []
    if stale := sum(count for _, count in images):
        notes.append(f"True segments whose stated area, which PQ uses, is not their pixel count: {stale:,}.")
    if extra := len(predictions.annotations.keys() - truth.annotations.keys()):
        notes.append(f"Predicted images left out, as the truth lacks them: {extra:,}.")
    rows = by_category(outcomes)
    return panoptic_quality(outcomes, things) | {
        "per_class_nonzero": {
            str(id): {key: row[key] for key in ("pq", "sq", "rq")} for id, row in rows.items() if row["pq"]
        },
        "images": len(images),
        "notes": notes,
        "per_category": [{"id": id, "name": categories[id].name, **row} for id, row in rows.items()],
    }


def _compare(
    image: Id, truth: _File, predictions: _File, categories: dict[int, Category]
) -> tuple[list[Outcome], int]:
    """One image's outcomes, and how many of its true segments have a stale area."""
    (true_ids, true), (found_ids, found) = truth.read(image, categories), predictions.read(image, categories)
    with blaming(f"{predictions.name}: image {image!r}"):
        check_size(found_ids.shape, true_ids.shape)
        shared = overlaps(true_ids, found_ids)
        true_pixels, found_pixels = pixels_by_id(shared)
        if unlisted := found_pixels.keys() - found.keys() - {VOID}:
            raise InputError(f"Its PNG has the id {min(unlisted)}, but segments_info does not.")
        if unseen := found.keys() - found_pixels.keys():
            raise InputError(f"Segment {min(unseen)} has no pixel in its PNG.")
    stale = sum(each.area not in (None, true_pixels[id]) for id, each in true.items())
    return match_segments(shared, true, found), stale
