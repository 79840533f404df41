"""What routing has decided for a worker at a stage. Claims read this and nothing else of their standing."""

from functools import cache

from msgspec import Struct

from pipeline.models import Member
from pipeline.quality.estimates import Judgement, judge
from pipeline.quality.tallies import Bar, Pool, Tally
from pipeline.stages.base import AnyStage


class Route(Struct, frozen=True):
    easy_weight: float
    hard_weight: float
    gold_rate: float
    trusted: bool
    pause_reason: str = ""
    # How many of their gold answers this takes into account.
    gold_answers: int = 0

    @classmethod
    def following(cls, judgement: Judgement, gold_answers: int = 0, pause_reason: str = "") -> "Route":
        figures = (judgement.easy_weight, judgement.hard_weight, judgement.gold_rate)
        easy_weight, hard_weight, gold_rate = (round(figure, 3) for figure in figures)
        return cls(easy_weight, hard_weight, gold_rate, judgement.trusted, pause_reason, gold_answers)

    def weight_of(self, easy: bool | None) -> float:
        return 0 if easy is None else self.easy_weight if easy else self.hard_weight


def route_of(member: Member, stage: AnyStage) -> Route:
    if stored := member.routes.get(stage.name):
        return Route(**stored)
    return _newcomer(stage.bar, member.project.rules.gold_share)


def pause_reason(member: Member, stage: AnyStage) -> str:
    """Why the worker may not work at this stage. Empty if they may."""
    if stage.judges and (reason := member.routes.get(stage.judges[0], {}).get("pause_reason")):
        return f"Only workers who are admitted to draw may judge drawings. {reason}"
    return str(member.routes.get(stage.name, {}).get("pause_reason", ""))


@cache
def _newcomer(bar: Bar, gold_share: float) -> Route:
    return Route.following(judge(Tally(), Pool.of([]), bar, gold_share))
