"""What is left to do, supposing that the remaining images are like the finished ones."""

from datetime import datetime, timedelta

from django.utils.timesince import timesince
from msgspec import Struct

from pipeline.dashboard.census import Census, StageCensus
from pipeline.dashboard.pulse import Pulse, StagePulse
from pipeline.dashboard.throughput import DAY
from pipeline.models import Project
from pipeline.pay import price_of
from pipeline.wording import counted

FEWEST_IMAGES, ROUGH_BELOW = 5, 30
SHORTEST_SPAN, FURTHEST = timedelta(minutes=10), timedelta(days=3650)


class Remainder(Struct):
    """Work still to come. `cost` is in millionths, at the rate in force, with fees."""

    questions: int
    answers: int
    seconds: float
    cost: int


class Forecast(Struct):
    """`basis` and `finish_basis` say what the figures rest on, or why they are null."""

    remaining: Remainder | None
    basis: str
    rough: bool = False
    total_cost: int | None = None
    finish: datetime | None = None
    finish_basis: str = ""


def remainders(project: Project, census: Census, pulse: Pulse) -> dict[str, Remainder]:
    """By stage. Empty while too few images are finished to tell."""
    if census.unfinished and census.finished_by_crowd < FEWEST_IMAGES:
        return {}
    if any(stage.unsettled and not stage.answers for stage in pulse.stages.values()):
        return {}
    images_to_go = census.unfinished / max(census.finished_by_crowd, 1)
    return {
        name: _remainder(project, name, census.at(name), pulse.of(name), images_to_go)
        for name in project.stage_names
    }


def _remainder(
    project: Project, stage: str, past: StageCensus, now: StagePulse, images_to_go: float
) -> Remainder:
    questions = max(now.unsettled, round(past.on_finished * images_to_go) - past.on_unfinished)
    real = max(now.answers_wanted, questions * (past.answers_per_decision or 1) - now.answers_in)
    answers = round(real / (1 - project.rules.gold_share) if past.gold else real)
    seconds = answers * (now.seconds_per_answer or 0)
    return Remainder(
        questions, answers, seconds, price_of(project, {stage: answers}, seconds) if answers else 0
    )


def forecast(
    project: Project,
    census: Census,
    pulse: Pulse,
    stages: dict[str, Remainder],
    spent: int,
    *,
    held_back: bool,
) -> Forecast:
    finished = census.finished_by_crowd
    if not stages:
        if census.unfinished and finished < FEWEST_IMAGES:
            return Forecast(None, f"A forecast needs {FEWEST_IMAGES} finished images. So far: {finished}.")
        return Forecast(None, "A forecast needs some answers at every stage that has work waiting.")
    parts = stages.values()
    left = Remainder(
        sum(part.questions for part in parts),
        sum(part.answers for part in parts),
        sum(part.seconds for part in parts),
        sum(part.cost for part in parts),
    )
    if not census.unfinished:
        basis = "Every image is finished, so this counts only the questions that are still open."
    else:
        basis = (
            f"Supposes that the {counted(census.unfinished, 'unfinished image')} will "
            f"take as much work each as the {finished:,} finished ones did."
        )
    rough = bool(census.unfinished) and finished < ROUGH_BELOW
    return Forecast(left, basis, rough, spent + left.cost, *_finish(project, pulse, left, held_back))


def _finish(project: Project, pulse: Pulse, left: Remainder, held_back: bool) -> tuple[datetime | None, str]:
    pace = pulse.pace
    if not left.questions:
        return None, "Nothing is left to do."
    if project.simulated:
        return None, "There is no date, as a simulated crowd’s times are modelled."
    if project.paused:
        return None, "There is no date while the project is paused."
    if held_back:
        return None, "There is no date while the budget holds work back."
    if any(stage.stuck for stage in pulse.stages.values()):
        return None, "There is no date while some questions have nobody to answer them."
    if not pace or not pace.seconds:
        return None, "There is no date, as nobody has worked in the last week."
    span = pulse.at - pace.since
    if span < SHORTEST_SPAN:
        return None, "A date follows after ten minutes of work."
    spans = left.seconds / pace.seconds
    if spans > FURTHEST / span:
        return None, "At the last week’s pace, the work would take over ten years."
    basis = (
        f"The date supposes the recent pace: "
        f"{pace.seconds / 3600:,.1f} hours of work by {counted(pace.workers, 'worker')} "
        f"in {timesince(pace.since, pulse.at, depth=1)}"
    )
    return pulse.at + spans * span, basis + (", kept up day and night." if span < DAY else ".")
