"""Work over time, from the ledger."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from django.db.models import Count, Min, OuterRef, Subquery, Sum
from msgspec import Struct

from pipeline.models import Answer, Project

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
FEWEST_BARS, MOST_HOURS, MOST_DAYS = 12, 48, 30


class Throughput(Struct):
    """By stage, the answers and their active seconds in each hour, or in each day of UTC."""

    unit: Literal["hours", "days"]
    starts: list[datetime]
    answers: dict[str, list[int]]
    seconds: dict[str, list[float]]


class Pace(Struct):
    """The work of the last week, or of as much of it as has passed since the first answer."""

    since: datetime
    seconds: float
    workers: int
    last_hour: datetime


def throughput_of(project: Project, now: datetime) -> Throughput:
    worked = project.hours.order_by("start").values_list("start", flat=True)
    first, last = worked.first() or now, worked.last() or now
    by_hour = now - first < MOST_HOURS * HOUR
    step = HOUR if by_hour else DAY
    # A project that ended long ago still shows its last days of work.
    end = _start_of(now if now - last < WEEK else last, step)
    bars = max(FEWEST_BARS, (end - _start_of(first, step)) // step + 1)
    starts = [end - back * step for back in reversed(range(bars if by_hour else min(bars, MOST_DAYS)))]
    result = Throughput("hours" if by_hour else "days", starts, {}, {})
    hours = project.hours.filter(start__gte=starts[0], start__lt=end + step)
    rows = hours.values_list("stage", "start").annotate(Sum("answers"), Sum("seconds"))
    for stage, start, answers, seconds in rows:
        bar = (start - starts[0]) // step
        result.answers.setdefault(stage, [0] * len(starts))[bar] += answers
        result.seconds.setdefault(stage, [0] * len(starts))[bar] += seconds
    return result


def pace_of(project: Project, now: datetime) -> Pace | None:
    hours = project.hours.order_by("start")
    first, last = hours.first(), hours.last()
    if not (first and last):
        return None
    since = _start_of(now - WEEK, HOUR)
    recent = hours.filter(start__gte=since).aggregate(
        seconds=Sum("seconds", default=0), workers=Count("member", distinct=True)
    )
    if first.start >= since:
        # The ledger knows only the hour, and not who was first in it.
        sent = Answer.objects.filter(member=OuterRef("member")).order_by("id").values("created_at")
        since = hours.filter(start=first.start).aggregate(at=Min(Subquery(sent[:1])))["at"] or first.start
    return Pace(since, recent["seconds"], recent["workers"], last.start)


def _start_of(time: datetime, step: timedelta) -> datetime:
    return time - (time - datetime.fromtimestamp(0, UTC)) % step
