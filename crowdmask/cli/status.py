from typing import TYPE_CHECKING

from crowdmask.cli.common import AsJson, ProjectName, count, project_named, report, start

if TYPE_CHECKING:
    from pipeline.dashboard.progress import Progress

COLUMNS = ("waiting", "leased", "flagged", "settled", "answers", "workers", "gold")


def status(name: ProjectName, as_json: AsJson = False) -> None:
    """Show how far a project is, stage by stage."""
    start()
    from pipeline.dashboard.progress import progress

    result = progress(project_named(name))
    report(result, describe(result), as_json)


def describe(progress: "Progress") -> str:
    states = [state for state in ("simulated", "paused", "done") if getattr(progress, state)]
    crew = f"a crew of {progress.crew} ({progress.smallest_crew} needed)"
    lines = [
        f"{progress.name}: {', '.join([*states, f'{progress.rules} rules', crew])}",
        f"{count(progress.images, 'image')}: {progress.images_finished:,} finished, "
        f"{progress.images_in_progress:,} in progress, {progress.images_waiting:,} not started",
        f"{count(progress.categories, 'category', 'categories')}, {count(progress.masks, 'mask')}, "
        f"{count(progress.negatives, 'negative')}",
        "",
        f"{'stage':<28}" + "".join(f"{column:>10}" for column in COLUMNS),
    ]
    for stage in progress.stages:
        numbers = "".join(f" {getattr(stage, column):>9,}" for column in COLUMNS)
        lines.append(f"{stage.number} {stage.title:<26}{numbers}")
    lines += [f"{stage.title}: {stage.lacks}" for stage in progress.stages if stage.lacks]
    if progress.suggested_rules:
        lines.append(
            f"Those who remain could finish under the {progress.suggested_rules} rules: see Settings."
        )
    if progress.suspect_gold:
        lines.append(f"{count(progress.suspect_gold, 'gold question')} may be wrong: see the Gold page.")
    if progress.gold_note:
        lines.append(progress.gold_note)
    return "\n".join(lines)
