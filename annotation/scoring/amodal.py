"""Average recall of whole outlines, and the accuracy of their depth order."""

from collections.abc import Callable

import numpy as np
from hotcoco import mask as coco

from annotation.geometry.raster import bbox_of
from annotation.scoring import Scores
from annotation.scoring.objects import IGNORED, Objects, curves, mean
from annotation.scoring.scenes import Scene, Shape

LIMITS = [1, 10, 100, 1000]
# Both ends count, as in amodalAPI.
OCCLUSION = {"all": (0, 1.0), "none": (0, 0.00001), "partial": (0.00001, 0.25), "heavy": (0.25, 1.0)}
MATCHING_IOU = 0.5

Pair = tuple[Shape, Shape]
# How far back each baseline puts a shape.
BASELINES: dict[str, Callable[[Shape], float]] = {
    "smaller_in_front": lambda shape: shape.area,
    "higher_behind": lambda shape: -bbox_of(shape.rle)[1],
}


def average_recall(scenes: list[Scene]) -> Scores:
    """COCO's matching in a single category, with the occlusion rate standing in for the area."""
    images = [{"id": id, "width": s.image.width, "height": s.image.height} for id, s in enumerate(scenes)]
    truth = _objects([scene.regions for scene in scenes])
    found = _objects([scene.proposals for scene in scenes])
    stuff = np.array([region.stuff for scene in scenes for region in scene.regions], bool)
    occlusion = truth.areas
    scores: Scores = {}
    for group, members in (("all", stuff | ~stuff), ("things", ~stuff), ("stuff", stuff)):
        truth.areas = np.where(members, occlusion, IGNORED)
        recall = curves(images, truth, found, ranges=OCCLUSION, limits=LIMITS)[1]
        scores[group] = {f"AR{limit}": mean(recall[..., 0, place]) for place, limit in enumerate(LIMITS)} | {
            f"AR1000_{band}": mean(recall[..., place, -1]) for place, band in enumerate(OCCLUSION) if place
        }
    return scores | {"images": len(scenes), "notes": _notes(scenes)}


def depth_accuracy(scenes: list[Scene]) -> Scores:
    """Of the truth's ordered pairs whose regions both have a match, the share put right. A tie is wrong."""
    true = [(scene.regions[i], scene.regions[j]) for scene in scenes for i, j in scene.pairs]
    matched = [pair for scene in scenes for pair in _matched_pairs(scene)]
    unordered = sum(each.order is None for scene in scenes for each in scene.proposals)
    notes = _notes(scenes)
    if unordered:
        notes.append(
            f"Proposals without an order (1 is nearest): {unordered:,}. Only the baselines are scored."
        )
    correct = None if unordered else _correct(matched, lambda shape: shape.order or 0)
    return {
        "accuracy": _share(correct, matched),
        "correct": correct,
        "matched_pairs": len(matched),
        "pairs": len(true),
        "correct_if_smaller_area_field_is_in_front": _correct(true, BASELINES["smaller_in_front"]),
        "baselines": _baselines(matched),
        "baselines_on_truth": _baselines(true),
        "images": len(scenes),
        "notes": notes,
    }


def _objects(by_image: list[list[Shape]]) -> Objects:
    shapes = [shape for some in by_image for shape in some]
    return Objects(
        np.array([image for image, some in enumerate(by_image) for _ in some], np.int64),
        np.zeros(len(shapes), np.int64),
        np.array([shape.occlusion for shape in shapes], np.float64),
        np.zeros((len(shapes), 4)),
        [shape.rle for shape in shapes],
        np.array([shape.score for shape in shapes], np.float64),
    )


def _matched_pairs(scene: Scene) -> list[Pair]:
    if not scene.pairs or not scene.proposals:
        return []
    regions, proposals = ([shape.rle for shape in some] for some in (scene.regions, scene.proposals))
    ious = np.asarray(coco.iou(regions, proposals, [False] * len(proposals)))
    best, close = ious.argmax(axis=1), ious.max(axis=1) >= MATCHING_IOU
    return [
        (scene.proposals[best[i]], scene.proposals[best[j]]) for i, j in scene.pairs if close[i] & close[j]
    ]


def _correct(pairs: list[Pair], depth: Callable[[Shape], float]) -> int:
    return sum(depth(front) < depth(back) for front, back in pairs)


def _share(correct: int | None, pairs: list[Pair]) -> float | None:
    return correct / len(pairs) if pairs and correct is not None else None


def _baselines(pairs: list[Pair]) -> dict[str, float | None]:
    return {name: _share(_correct(pairs, depth), pairs) for name, depth in BASELINES.items()}


def _notes(scenes: list[Scene]) -> list[str]:
    empty = sum(not scene.proposals for scene in scenes)
    return [f"Images without a proposal, whose regions count as missed: {empty:,}."] if empty else []
