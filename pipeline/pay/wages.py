"""What an active hour really earns."""

from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from pipeline.models import Account, Member, Project
from pipeline.pay.estimates import Prices
from pipeline.pay.rates import rate_of, terms_of
from pipeline.stages import stages_of

# Less work than this says nothing about a wage.
LEAST_SECONDS = 60
# Each answer's pay is rounded, so a rate at the floor can come out a hair under it.
SLACK = 0.999


@dataclass(frozen=True)
class StageWage:
    stage: str
    title: str
    seconds_per_answer: float
    measured: bool
    # What was earned per hour so far, and what the rate in force gives at that pace.
    so_far: int | None
    now: int
    under_floor: bool


def wage(earned: int, seconds: float) -> int | None:
    # To a hundredth, or the rounding of each answer's pay would show 15.00 as 14.99.
    return int(round(earned * 3600 / seconds, -4)) if seconds >= LEAST_SECONDS else None


def is_under(hourly: int | None, floor: int) -> bool:
    return hourly is not None and hourly < floor * SLACK


def stage_wages(project: Project, prices: Prices) -> list[StageWage]:
    rate, work, floor = prices.rate, prices.work, terms_of(project).wage_floor
    wages = []
    for stage in stages_of(project):
        seconds = work.seconds.get(stage.name, 0)
        so_far = wage(work.earned.get(stage.name, 0), work.crowd_seconds.get(stage.name, 0))
        measured = seconds >= LEAST_SECONDS
        pace = seconds / work.answers[stage.name] if measured else prices.assumed[stage.name].seconds_each
        now = round(rate.total({stage.name: 1}, pace) * 3600 / pace)
        under = rate.pays and is_under(now, floor)
        wages.append(StageWage(stage.name, stage.title, pace, measured, so_far, now, under))
    return wages


def accounts_of(project: Project) -> QuerySet[Account]:
    """Workers, and leads who earned something while they were workers."""
    earners = Q(member__role=Member.Role.WORKER) | Q(earned__gt=0)
    return Account.objects.filter(earners, member__project=project).select_related("member__user")


def workers_under_floor(project: Project) -> int:
    if not rate_of(project).pays:
        return 0
    least = F("seconds") * (terms_of(project).wage_floor * SLACK / 3600)
    return accounts_of(project).filter(seconds__gte=LEAST_SECONDS, earned__lt=least).count()
