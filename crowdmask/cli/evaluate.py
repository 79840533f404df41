"""Scoring models. These commands read files only: they open no database and make no home folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from annotation.errors import InputError
from annotation.scoring import Iou, Scores, Task, score, summary
from annotation.scoring.tables import Table, details, difficult_table, subsample_tables, tables
from crowdmask.cli.common import AsJson, count, progress_bar, report

Truth = Annotated[Path, typer.Argument(help="A JSON file, an export's folder or zip, or a folder of masks.")]
Predictions = Annotated[Path, typer.Argument(help="A JSON file, a folder of saliency maps, or a zip.")]
IouOption = Annotated[
    Iou | None, typer.Option(help="Score masks or boxes. By default masks, if the predictions have any.")
]


def evaluate(
    task: Annotated[Task, typer.Argument(case_sensitive=False, help="What to score.")],
    truth: Truth,
    predictions: Predictions,
    iou: IouOption = None,
    per_category: Annotated[
        bool,
        typer.Option("--per-category", "--per-image", help="Also list each category, or saliency image."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score a model's predictions against the truth."""
    with progress_bar("Scoring"):
        scores = score(task, truth, predictions, iou)
    scores = scores if per_category else summary(scores)
    _show(scores, filter(None, [*tables(task, scores), details(task, scores)]), as_json)


def subsample_ap(
    task: Annotated[Task, typer.Argument(metavar="lvis|coco", case_sensitive=False, help="What to score.")],
    truth: Truth,
    predictions: Predictions,
    iou: IouOption = None,
    sizes: Annotated[
        list[int] | None,
        typer.Option("--size", min=1, help="Images per category; repeat it. By default 1, 5, 20, 100, 500."),
    ] = None,
    trials: Annotated[int, typer.Option(min=2, max=1000, help="Random samples of each size.")] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    """Show how AP moves and scatters with fewer positive or negative images per category."""
    from annotation.scoring.detections import read_detections
    from annotation.scoring.precision import subsampled

    if task not in (Task.LVIS, Task.COCO):
        raise InputError(f"Only lvis and coco have an AP to subsample, not {task}.")
    with progress_bar("Scoring samples") as advance:
        detections = read_detections(truth, predictions, iou, federated=task == Task.LVIS)
        scores = subsampled(detections, sorted(set(sizes or (1, 5, 20, 100, 500))), trials, seed, advance)
    _show(scores, subsample_tables(scores), as_json)


def merge_panoptic(
    truth: Annotated[Path, typer.Argument(help="A panoptic JSON file, for its images and categories.")],
    instances: Annotated[Path, typer.Argument(help="COCO results with masks and scores.")],
    semantic: Annotated[Path, typer.Argument(help="A folder or zip of PNGs of category ids, or results.")],
    out: Annotated[Path, typer.Option(help="The JSON file to write. Its PNGs go in a folder beside it.")],
    min_score: Annotated[float, typer.Option(help="Drop instances that score less.")] = 0.5,
    min_remaining: Annotated[
        float, typer.Option(min=0, max=1, help="Drop instances of which better ones leave a smaller share.")
    ] = 0.5,
    min_stuff_area: Annotated[int, typer.Option(min=0, help="Leave stuff of fewer pixels void.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Merge instance and semantic predictions into COCO panoptic ones."""
    from annotation.scoring.merging import Rules, merge_files

    rules = Rules(min_score, min_remaining, min_stuff_area)
    with progress_bar("Merging") as advance:
        made = merge_files(truth, instances, semantic, out, rules, advance)
    segments = f"{count(made['things'], 'thing')} and {count(made['stuff'], 'stuff segment')}"
    report(made, f"Wrote {segments} on {count(made['images'], 'image')} to {out}.", as_json)


def difficult_images(
    truth: Truth,
    models: Annotated[list[Path], typer.Argument(help="A folder or zip of saliency maps for each model.")],
    as_json: AsJson = False,
) -> None:
    """List the images on which most saliency models fail."""
    from annotation.scoring.saliency import difficult_in_common

    with progress_bar("Scoring"):
        scores = difficult_in_common(truth, models)
    _show(scores, [difficult_table(scores)], as_json)


def _show(scores: Scores, shown: Iterable[Table], as_json: bool) -> None:
    report(scores, "" if as_json else "\n\n".join(map(_drawn, shown)), as_json)
    for note in scores["notes"]:
        typer.echo(note, err=True)


def _drawn(table: Table) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column
    from rich.table import Table as Grid

    if not table.rows:
        return table.title
    first, *others = table.columns
    columns = Column(first, overflow="fold"), *(Column(name, justify="right") for name in others)
    grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, *cells in table.rows:
        grid.add_row("".join(filter(str.isprintable, name)), *cells)
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        console.print(table.title, grid, sep="\n")
    return captured.get().rstrip()
