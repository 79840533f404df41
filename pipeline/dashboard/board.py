"""Every number on the overview and the stage pages. The API serves the same."""

from collections import Counter
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from pipeline import pay
from pipeline.background import figures
from pipeline.dashboard.assistance import Way, compare_assistance
from pipeline.dashboard.bottleneck import Bottleneck, bottleneck
from pipeline.dashboard.census import Census, Unspotted, take_census
from pipeline.dashboard.forecast import Forecast, Remainder, forecast, remainders
from pipeline.dashboard.progress import Progress, StageProgress, progress_from
from pipeline.dashboard.pulse import Pulse, take_pulse
from pipeline.dashboard.rejections import Reasons, Round, count_reasons, rounds_of
from pipeline.dashboard.throughput import Throughput
from pipeline.models import Project
from pipeline.oversight import precision, queue
from pipeline.stages import STAGES


class StageBoard(StageProgress):
    """Money is in millionths. `cost` is what workers earned here, without fees."""

    qualified: int
    seconds: float
    seconds_per_answer: float | None
    answers_per_decision: float | None
    decisions_by_answers: dict[int, int]
    outcomes: dict[str, int]
    # The stage whose drawings this one judges, if any.
    judges: str | None
    rounds: list[Round]
    rejected: int
    gold_answers: int
    gold_right: int
    gold_accuracy: float | None
    cost: int
    remaining: Remainder | None


class Dashboard(Struct):
    """Money is in millionths of `currency`."""

    progress: Progress
    stages: list[StageBoard]
    answers: int
    seconds: float
    gold_answers: int
    gold_accuracy: float | None
    audit: precision.Precision | None
    waiting_for_lead: int
    currency: str
    spent: int
    budget: int | None
    budget_note: str | None
    bottleneck: Bottleneck | None
    forecast: Forecast
    throughput: Throughput
    unspotted_count: int
    unspotted: list[Unspotted]
    # Null until a large project's are counted, and where they were not asked for.
    reasons: Reasons | None
    # Likewise. By drawing stage, then by way: "hand", "assisted", and for masks each kind of assistance.
    assistance: dict[str, dict[str, Way]] | None
    # For a large project, when its queues and the ledger were read. `progress` dates the rest.
    queues_at: datetime | None


def dashboard(
    project: Project, *, with_reasons: bool = False, with_assistance: bool = False
) -> Dashboard | None:
    """None while a large project is being counted for the first time."""
    live, slow = figures.latest(project, take_pulse), figures.latest(project, take_census)
    reasons = figures.latest(project, count_reasons) if with_reasons else None
    assistance = figures.latest(project, compare_assistance) if with_assistance else None
    if not (live and slow):
        return None
    pulse, census = live.value, slow.value
    progress = progress_from(project, pulse, census, slow.at)
    terms, spent = pay.terms_of(project), pay.spent(project)
    budget = None if terms.budget is None else figures.latest(project, pay.budget_note)
    budget_note = budget.value if budget else None
    left = remainders(project, census, pulse)
    work = pulse.stages.values()
    gold = sum(stage.gold for stage in work)
    return Dashboard(
        progress=progress,
        stages=[_stage_board(stage, pulse, census, left.get(stage.stage)) for stage in progress.stages],
        answers=sum(stage.answers for stage in work),
        seconds=sum(stage.seconds for stage in work),
        gold_answers=gold,
        gold_accuracy=sum(stage.gold_right for stage in work) / gold if gold else None,
        audit=precision.latest(project),
        waiting_for_lead=queue.size(project),
        currency=terms.currency,
        spent=spent,
        budget=terms.budget,
        budget_note=budget_note,
        bottleneck=None if progress.done else bottleneck(project, pulse, held_back=bool(budget_note)),
        forecast=forecast(project, census, pulse, left, spent, held_back=bool(budget_note)),
        throughput=pulse.throughput,
        unspotted_count=census.unspotted_count,
        unspotted=census.unspotted,
        reasons=reasons.value if reasons else None,
        assistance=assistance.value if assistance else None,
        queues_at=live.at,
    )


def _stage_board(progress: StageProgress, pulse: Pulse, census: Census, left: Remainder | None) -> StageBoard:
    stage, now, past = STAGES[progress.stage], pulse.of(progress.stage), census.at(progress.stage)
    by_answers, outcomes = Counter[int](), Counter[str]()
    for each in past.decisions:
        by_answers[each.answers_each] += each.count
        outcomes[each.outcome] += each.count
    rounds = rounds_of(stage, past)
    return StageBoard(
        **asdict(progress),
        qualified=now.qualified,
        seconds=now.seconds,
        seconds_per_answer=now.seconds_per_answer,
        answers_per_decision=past.answers_per_decision,
        decisions_by_answers=dict(sorted(by_answers.items())),
        outcomes=dict(outcomes.most_common()),
        judges=stage.judges[0] if stage.judges else None,
        rounds=rounds,
        rejected=sum(each.rejected for each in rounds),
        gold_answers=now.gold,
        gold_right=now.gold_right,
        gold_accuracy=now.gold_right / now.gold if now.gold else None,
        cost=now.earned,
        remaining=left,
    )
