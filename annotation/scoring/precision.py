"""Average precision, as COCO and LVIS define it, and how it moves as the verified sets shrink."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotation.progress import OnProgress, unwatched
from annotation.scoring import Scores
from annotation.scoring.detections import LVIS_LIMIT, Detections
from annotation.scoring.objects import IGNORED, Integers, curves, mean, pair

SIZES = {"all": (0, 1e10), "small": (0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, 1e10)}
COCO_LIMITS = [1, 10, 100]
AT_50, AT_75 = 0, 5


def average_precision(detections: Detections) -> Scores:
    federated, truth = detections.federated, detections.truth
    limits = [LVIS_LIMIT] if federated else COCO_LIMITS
    precision, recall = curves(
        _images(detections), truth, detections.found, ranges=SIZES, limits=limits, federated=federated
    )
    overall = precision[..., 0, -1]
    places = np.unique(truth.categories).tolist()
    categories = [detections.categories[place] for place in places]
    scores: Scores = {"AP": mean(overall), "AP50": mean(overall[AT_50]), "AP75": mean(overall[AT_75])}
    scores |= {f"AP{size}": mean(precision[..., place, -1]) for place, size in enumerate("sml", 1)}
    if federated:
        frequencies = np.array([category.frequency for category in categories], str)
        scores |= {f"AP{group}": mean(overall[..., frequencies == group]) for group in "rcf"}
        scores["AR@300"] = mean(recall[..., 0, -1])
    else:
        scores |= {f"AR{limit}": mean(recall[..., 0, place]) for place, limit in enumerate(limits)}
    suffix = "@300" if federated else ""
    scores |= {f"AR{size}{suffix}": mean(recall[..., place, -1]) for place, size in enumerate("sml", 1)}
    counted = truth.categories[(truth.crowds == 0) & (truth.areas != IGNORED)]
    objects = np.bincount(counted, minlength=len(detections.categories))
    rows = [
        {
            "id": category.id,
            "name": category.name,
            "objects": int(objects[place]),
            "AP": mean(overall[..., column]),
            "AP50": mean(overall[AT_50, :, column]),
            "AP75": mean(overall[AT_75, :, column]),
            "AR": mean(recall[:, column, 0, -1]),
        }
        for column, (place, category) in enumerate(zip(places, categories, strict=True))
    ]
    return scores | {
        "iou": detections.iou,
        "images": len(detections.images),
        "notes": detections.notes,
        "per_category": rows,
    }


def subsampled(
    detections: Detections,
    sizes: Sequence[int],
    trials: int,
    seed: int,
    on_progress: OnProgress = unwatched,
) -> Scores:
    """AP with at most so many positive, or negative, images for each category. The other set stays whole."""
    images, truth, found = _images(detections), detections.truth, detections.found
    limits = [LVIS_LIMIT] if detections.federated else COCO_LIMITS[-1:]

    def without(pairs: Integers) -> float | None:
        kept = (each.only(~np.isin(each.pairs, pairs)) for each in (truth, found))
        ranges = {"all": SIZES["all"]}
        return mean(curves(images, *kept, ranges=ranges, limits=limits, federated=detections.federated)[0])

    negatives = detections.negative_pairs()
    sets = {
        "positives": np.unique(truth.pairs),
        "negatives": negatives[np.isin(negatives >> 32, truth.categories)],
    }
    whole = without(negatives[:0])
    scores: Scores = {"AP": whole, "iou": detections.iou, "trials": trials, "seed": seed}
    for number, (name, pairs) in enumerate(sets.items()):
        shuffles = [_ranks(pairs, np.random.default_rng([seed, trial])) for trial in range(trials)]
        scores[name] = []
        for size in sizes:
            dropped = [pairs[ranks >= size] for ranks in shuffles]
            values = [without(each) if len(each) else whole for each in dropped]
            kept_share = 1 - len(dropped[0]) / len(pairs) if len(pairs) else None
            scores[name].append({"images": size, "kept": kept_share, **_spread(values)})
            on_progress(number * len(sizes) + len(scores[name]), len(sets) * len(sizes))
    return scores | {"notes": detections.notes}


def _ranks(pairs: Integers, random: np.random.Generator) -> Integers:
    """Each of the sorted pairs' place in a random order of its category's."""
    categories = pairs >> 32
    order = np.lexsort((random.random(len(pairs)), categories))
    ranks: Integers = order - np.searchsorted(pairs, pair(0, categories))
    return ranks


def _spread(values: list[float | None]) -> dict[str, float | None]:
    defined = np.array([value for value in values if value is not None])
    if not len(defined):
        return dict.fromkeys(("mean", "std", "min", "max"))
    std = float(defined.std(ddof=1)) if len(defined) > 1 else None
    return {"mean": mean(defined), "std": std, "min": float(defined.min()), "max": float(defined.max())}


def _images(detections: Detections) -> list[dict[str, Any]]:
    lists = {field: detections.listed(field) for field in ("neg_category_ids", "not_exhaustive_category_ids")}
    return [
        {"id": place, "width": image.width, "height": image.height}
        | {field: listed[place] for field, listed in lists.items()}
        for place, image in enumerate(detections.images)
    ]
