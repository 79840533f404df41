"""AUC, maximum F and MAE of saliency maps as MTMS300 has them: not rescaled, per image, then averaged."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.errors import InputError, blaming
from annotation.formats.pictures import open_labels
from annotation.formats.salient import white_in
from annotation.scoring import Scores
from annotation.scoring.files import by_stem, check_size, stem_of
from annotation.sources import Source

BETA_SQUARED = 0.3
# A model fails an image below these.
POOR = {"AUC": 0.7, "maxF": 0.3}


def measure(salient: NDArray[np.bool_], grey: NDArray[np.uint8]) -> dict[str, float | None]:
    """AUC needs pixels of both kinds, and F salient ones."""
    inside, outside = (np.bincount(grey[where], minlength=256) for where in (salient, ~salient))
    levels = np.arange(256) / 255
    figures: dict[str, float | None] = {"AUC": None, "maxF": None}
    if inside.any():
        # Pixels at or above each threshold, from 255 down.
        hits, false = inside[::-1].cumsum(), outside[::-1].cumsum()
        f = (1 + BETA_SQUARED) * hits / (BETA_SQUARED * hits[-1] + hits + false)
        figures["maxF"] = float(f.max())
        if outside.any():
            # The curve does not start at (0, 0), as it does not in the published evaluators.
            figures["AUC"] = float(np.trapezoid(hits / hits[-1], false / false[-1]))
    return figures | {"MAE": float(inside @ (1 - levels) + outside @ levels) / grey.size}


def score_saliency(truth_path: Path, predictions_path: Path) -> Scores:
    masks, maps = by_stem(truth_path), by_stem(predictions_path)
    if missing := [mask.name for stem, mask in masks.items() if stem not in maps]:
        raise InputError(
            f"{predictions_path.name} has no map named like {missing[0]}. "
            f"Masks without a map: {len(missing):,} of {len(masks):,}."
        )
    rows = []
    for stem, mask in masks.items():
        with blaming(truth_path.name):
            true = _grey(mask)
        with blaming(predictions_path.name):
            grey = _grey(maps[stem])
            with blaming(maps[stem].name):
                check_size(grey.shape, true.shape)
        row: dict[str, Any] = measure(white_in(true), grey)
        rows.append({"name": stem_of(mask.name), **row})
    notes = []
    if blank := sum(row["AUC"] is None for row in rows):
        notes.append(
            f"Masks that are empty (no AUC or F) or full (no AUC): {blank:,}. They count for the rest."
        )
    if extra := len(maps) - len(masks):
        notes.append(f"Maps left out, as no mask is named like them: {extra:,}.")
    defined = {key: [row[key] for row in rows if row[key] is not None] for key in ("AUC", "maxF", "MAE")}
    scores: Scores = {key: fmean(values) if values else None for key, values in defined.items()}
    return scores | {
        "convention": "mtms",
        "n": len(rows),
        "images": len(rows),
        "notes": notes,
        "per_image": rows,
    }


def difficult_in_common(truth_path: Path, models: Sequence[Path]) -> Scores:
    """The images on which two thirds of the models have a poor AUC, and two thirds a poor F."""
    if len({path.resolve() for path in models}) < max(len(models), 2):
        raise InputError("Give the maps of at least two models, each once.")
    needed = -(-2 * len(models) // 3)
    scored = [score_saliency(truth_path, path) for path in models]
    difficult = []
    for rows in zip(*(scores["per_image"] for scores in scored), strict=True):
        poor = {key: sum(row[key] is not None and row[key] < POOR[key] for row in rows) for key in POOR}
        if min(poor.values()) >= needed:
            means = {key: fmean(row[key] for row in rows) for key in POOR}
            difficult.append({"name": rows[0]["name"], **means, **{f"poor_{key}": poor[key] for key in POOR}})
    return {
        "difficult": sorted(difficult, key=lambda row: row["maxF"]),
        "images": scored[0]["images"],
        "models": len(models),
        "needed": needed,
        "notes": list(dict.fromkeys(note for scores in scored for note in scores["notes"])),
    }


def _grey(source: Source) -> NDArray[np.uint8]:
    picture = open_labels(source)
    # Pillow would clip these to 8 bits, not scale them.
    if picture.mode.startswith(("I", "F")):
        raise InputError(f"{source.name} has more than 8 bits per pixel. Save it as 8-bit grey, 0 to 255.")
    return np.asarray(picture.convert("L"))
