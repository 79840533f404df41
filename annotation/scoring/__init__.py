"""Scoring predictions against truth, on files alone. Each scorer loads only when it is used."""

from enum import StrEnum
from pathlib import Path
from typing import Any

from annotation.errors import InputError

# Fractions from 0 to 1, None where undefined, and `notes` on whatever a reader of them should know.
Scores = dict[str, Any]


class Task(StrEnum):
    LVIS = "lvis"
    COCO = "coco"
    PANOPTIC = "panoptic"
    AMODAL = "amodal"
    DEPTH = "depth"
    SALIENCY = "saliency"


class Iou(StrEnum):
    SEGM = "segm"
    BBOX = "bbox"


def score(task: Task, truth: Path, predictions: Path, iou: Iou | None = None) -> Scores:
    """Without `iou`, masks are scored if the predictions have any, and otherwise boxes."""
    if task in (Task.LVIS, Task.COCO):
        from annotation.scoring.detections import read_detections
        from annotation.scoring.precision import average_precision

        return average_precision(read_detections(truth, predictions, iou, federated=task == Task.LVIS))
    if iou == Iou.BBOX:
        raise InputError(f"Only lvis and coco can be scored on boxes, not {task}.")
    if task == Task.PANOPTIC:
        from annotation.scoring.panoptic import score_panoptic

        return score_panoptic(truth, predictions)
    if task == Task.SALIENCY:
        from annotation.scoring.saliency import score_saliency

        return score_saliency(truth, predictions)
    from annotation.scoring.amodal import average_recall, depth_accuracy
    from annotation.scoring.scenes import read_scenes

    return (average_recall if task == Task.AMODAL else depth_accuracy)(read_scenes(truth, predictions))


def summary(scores: Scores) -> Scores:
    """Without the long lists, which are given on request."""
    return {key: value for key, value in scores.items() if key not in ("per_category", "per_image")}
