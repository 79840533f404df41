"""Scores laid out for people, on the command line and on the page alike. Fractions show as percentages."""

from typing import Any, NamedTuple

from annotation.scoring import Scores, Task

TITLES = {
    Task.LVIS: "LVIS AP",
    Task.COCO: "COCO AP",
    Task.PANOPTIC: "Panoptic quality",
    Task.AMODAL: "Amodal AR",
    Task.DEPTH: "Depth order",
    Task.SALIENCY: "Saliency",
}
SALIENCY = {"AUC": "AUC", "maxF": "Max F", "MAE": "MAE"}
PQ = {"pq": "PQ", "sq": "SQ", "rq": "RQ"}
SIZES = {"s": "Small", "m": "Medium", "l": "Large"}


class Table(NamedTuple):
    title: str
    columns: list[str]
    # The first cell names the row.
    rows: list[list[str]]


def cell(value: Any) -> str:
    if value is None:
        return "–"
    return f"{100 * value:.1f}" if isinstance(value, float) else f"{value:,}"


def headline(task: Task, scores: Scores) -> str:
    match task:
        case Task.LVIS | Task.COCO:
            return f"{'Mask' if scores['iou'] == 'segm' else 'Box'} AP {cell(scores['AP'])}"
        case Task.PANOPTIC:
            return f"PQ {cell(scores['All']['pq'])}"
        case Task.AMODAL:
            return f"AR {cell(scores['all']['AR1000'])}"
        case Task.DEPTH:
            return f"Accuracy {cell(scores['accuracy'])}"
    return f"Max F {cell(scores['maxF'])}"


def tables(task: Task, scores: Scores) -> list[Table]:
    match task:
        case Task.LVIS | Task.COCO:
            return _precision(scores, federated=task == Task.LVIS)
        case Task.PANOPTIC:
            low, high = (f"{area:,.0f}" for area in scores["medium_areas"])
            sizes = {"Small": f"under {low}", "Medium": f"{low} to {high}", "Large": f"over {high}"}
            groups = [(name, scores[name]) for name in ("All", "Things", "Stuff")]
            groups += [(f"{name}, {span} pixels", scores[name]) for name, span in sizes.items()]
            return [_table("Panoptic quality (%)", "Segments", PQ | {"n": "Categories"}, groups)]
        case Task.AMODAL:
            groups = [(name.title(), scores[name]) for name in ("all", "things", "stuff")]
            limits = {f"AR{limit}": f"{limit:,}" for limit in (1, 10, 100, 1000)}
            bands = {f"AR1000_{band}": band.title() for band in ("none", "partial", "heavy")}
            return [
                _table("Average recall (%) by proposals per image", "Regions", limits, groups),
                _table("Average recall (%) by occlusion", "Regions", bands, groups),
            ]
        case Task.DEPTH:
            columns = {"pairs": "Pairs", "accuracy": "Model", "smaller_in_front": "Smaller in front"}
            matched = scores["baselines"] | {"pairs": scores["matched_pairs"], "accuracy": scores["accuracy"]}
            true = scores["baselines_on_truth"] | {"pairs": scores["pairs"]}
            groups = [("Matched predictions", matched), ("True regions", true)]
            title = "Overlapping pairs put in the right order (%)"
            return [_table(title, "Masks", columns | {"higher_behind": "Higher behind"}, groups)]
    return [_table("Saliency (%), MTMS300 convention", "Images", SALIENCY, [(cell(scores["n"]), scores)])]


def details(task: Task, scores: Scores) -> Table | None:
    if "per_image" in scores:
        return _table("By image (%)", "Image", SALIENCY, [(row["name"], row) for row in scores["per_image"]])
    if "per_category" not in scores:
        return None
    columns = {"objects": "Objects", "AP": "AP", "AP50": "AP50", "AP75": "AP75", "AR": "AR"}
    if task == Task.PANOPTIC:
        columns = PQ | {"tp": "Matched", "fp": "False", "fn": "Missed"}
    rows = [(row["name"] or str(row["id"]), row) for row in scores["per_category"]]
    return _table("By category (%)", "Category", columns, sorted(rows, key=lambda row: row[0].casefold()))


def subsample_tables(scores: Scores) -> list[Table]:
    columns = {"kept": "Share kept", "mean": "Mean AP", "std": "Deviation", "min": "Lowest", "max": "Highest"}
    return [
        _table(
            f"AP (%) with fewer {name}; with all it is {cell(scores['AP'])}",
            "Images per category",
            columns,
            [(cell(row["images"]), row) for row in scores[name]],
        )
        for name in ("positives", "negatives")
    ]


def difficult_table(scores: Scores) -> Table:
    columns = {"AUC": "Mean AUC", "maxF": "Mean max F", "poor_AUC": "AUC under 70", "poor_maxF": "F under 30"}
    rows = [(row["name"], row) for row in scores["difficult"]]
    title = f"Difficult for {scores['needed']} or more of {scores['models']} models: "
    return _table(f"{title}{len(rows):,} of {scores['images']:,} images", "Image", columns, rows)


def _precision(scores: Scores, *, federated: bool) -> list[Table]:
    suffix = "@300" if federated else ""
    rows = [("All", "AP", "AR@300" if federated else "AR100")]
    rows += [("At IoU 0.50", "AP50", ""), ("At IoU 0.75", "AP75", "")]
    rows += [(name, f"AP{size}", f"AR{size}{suffix}") for size, name in SIZES.items()]
    if federated:
        rows += [("Rare", "APr", ""), ("Common", "APc", ""), ("Frequent", "APf", "")]
    else:
        rows += [("Best 1 of a category", "", "AR1"), ("Best 10 of a category", "", "AR10")]
    title = f"{'LVIS' if federated else 'COCO'} {'masks' if scores['iou'] == 'segm' else 'boxes'} (%)"
    cells = [[name, *(cell(scores[key]) if key else "" for key in keys)] for name, *keys in rows]
    return [Table(title, ["Objects", "AP", "AR"], cells)]


def _table(title: str, corner: str, columns: dict[str, str], rows: list[tuple[str, Any]]) -> Table:
    cells = [[name, *(cell(row.get(key)) for key in columns)] for name, row in rows]
    return Table(title, [corner, *columns.values()], cells)
