"""What work will cost, before the lead orders it."""

from dataclasses import dataclass

from pipeline.models import Project
from pipeline.pay import price_of, terms_of
from pipeline.planning import SPOTTING_RUN_SECONDS


@dataclass(frozen=True)
class Cost:
    images: int
    answers: int
    hours: float
    # In millionths, at the rate in force and with fees.
    money: int = 0
    currency: str = "USD"


def spotting_cost(project: Project, images: int) -> Cost:
    """The search alone. What it finds still has to be marked and outlined."""
    runs = images * project.rules.spot_runs
    answers, seconds = runs * project.rules.spot_workers, runs * SPOTTING_RUN_SECONDS
    money = price_of(project, {"spot": answers}, seconds)
    return Cost(images, answers, round(seconds / 3600, 2), money, terms_of(project).currency)
