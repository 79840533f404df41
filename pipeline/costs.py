"""What work will cost, before the lead orders it."""

from dataclasses import dataclass

from pipeline.rules import Rules

# An assumption, for all the workers of one run together.
SPOTTING_RUN_SECONDS = 50


@dataclass(frozen=True)
class Cost:
    images: int
    answers: int
    hours: float


def spotting_cost(rules: Rules, images: int) -> Cost:
    """The search alone. What it finds still has to be marked and outlined."""
    runs = images * rules.spot_runs
    return Cost(images, runs * rules.spot_workers, round(runs * SPOTTING_RUN_SECONDS / 3600, 2))
