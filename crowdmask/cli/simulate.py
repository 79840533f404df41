from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crowdmask.cli.common import AsJson, ProjectName, count, progress_bar, report, start
from pipeline.rules import DEFAULT_RULES, RULE_SETS

if TYPE_CHECKING:
    from pipeline.simulation.run import Simulation


def simulate(
    name: ProjectName,
    truth: Annotated[
        Path, typer.Option(help="A COCO or LVIS file; for amodal, COCOA; for salient, a folder of masks.")
    ],
    images: Annotated[Path, typer.Option(help="The folder that holds those photos.")],
    workflow: Annotated[str, typer.Option(help="One of lvis, amodal, salient.")] = "lvis",
    rules: Annotated[str, typer.Option(help=f"One of {', '.join(RULE_SETS)}.")] = DEFAULT_RULES,
    crowd: Annotated[str, typer.Option(help="One of perfect, vetted, open.")] = "vetted",
    workers: Annotated[int | None, typer.Option(help="20 unless the rules are for a small crew.")] = None,
    gold: Annotated[
        float,
        typer.Option(min=0, max=1, help="The share of images that serves as gold, outside the dataset."),
    ] = 0,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same run.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Make a new project and work it with a simulated crowd, to estimate cost and quality."""
    start()
    from frontend.people.accounts import adopt
    from pipeline.models import Project
    from pipeline.simulation import run

    with progress_bar("Images finished") as progress:
        result = run.simulate(
            name,
            truth,
            images,
            workflow=workflow,
            rules=rules,
            crowd=crowd,
            workers=workers,
            gold=gold,
            seed=seed,
            on_progress=progress,
        )
    adopt(Project.objects.get(name=result.project))
    report(result, _in_words(result), as_json, result.bad_records)


def _in_words(result: "Simulation") -> str:
    quality = result.quality
    lines = [
        f"Simulated {count(result.workers, 'worker')} ({result.crowd}) on {count(result.images, 'image')} "
        f"under the {result.rules} rules.",
        "",
        f"{'Stage':<10}{'Answers':>10}{'Hours':>9}",
        *(
            f"{stage:<10}{answers:>10,}{result.modelled_seconds_by_stage[stage] / 3600:>9.1f}"
            for stage, answers in result.answers_by_stage.items()
        ),
        f"{'all':<10}{result.answers:>10,}{result.modelled_seconds / 3600:>9.1f}",
        "",
        f"{count(quality.masks, 'mask')} for {count(quality.objects, 'object')}: precision "
        f"{_percent(quality.precision)} and recall {_percent(quality.recall)} at IoU 0.5.",
    ]
    if result.answers_by_stage.keys() >= {"recall", "negative"}:
        lines += [
            f"{count(quality.negatives, 'negative')}, {quality.false_negatives:,} of them false.",
            f"{count(quality.exhaustive, 'exhaustive pair')}, {quality.false_exhaustive:,} of them false.",
        ]
    if quality.depth_accuracy is not None:
        lines.append(f"{_percent(quality.depth_accuracy)} of overlapping pairs are in the right order.")
    if result.gold_images:
        lines.append(
            f"Another {count(result.gold_images, 'image')} served as gold. "
            "The answers and hours include training and tests on them."
        )
    if result.images_without_photo:
        lines.append(f"Left out {count(result.images_without_photo, 'image')} with no photo in the folder.")
    return "\n".join(lines)


def _percent(share: float | None) -> str:
    return "undefined" if share is None else f"{share:.1%}"
