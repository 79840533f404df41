"""A lead's pages on one member: their record, and revoking them."""

from collections import defaultdict
from datetime import date, timedelta

from django.db.models import Sum
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.charts import Chart, Series
from frontend.pages.drawings import category_names, drawing
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from pipeline.models import Job, Member, Project
from pipeline.oversight import revoking
from pipeline.oversight.history import work_done
from pipeline.pay.earnings import earnings_of
from pipeline.quality import revocation
from pipeline.quality.standings import acceptance_of, failed_gold, standings_of
from pipeline.stages import STAGES

DAYS_CHARTED = 90


@lead_page
def worker(request: HttpRequest, project: Project, member_id: int) -> Context:
    member = get_object_or_404(
        project.members.select_related("user").prefetch_related("standings"), pk=member_id
    )
    standings, done = standings_of(member), work_done(member)
    # The stage that the lead most likely came to see.
    likeliest = max(
        standings, key=lambda each: (bool(each.pause_reason), each.gold_answers - each.gold_right)
    )
    chosen = next((each for each in standings if each.stage == request.GET.get("stage")), likeliest)
    page = page_by_number(request, failed_gold(member, chosen.stage), 12)
    names = category_names(project)
    return {
        "earnings": earnings_of(member),
        "member": member,
        "answers": sum(answers for answers, _ in done.values()),
        "hours": sum(seconds for _, seconds in done.values()) / 3600,
        "acceptance": acceptance_of(standings),
        "charts": _charts(member),
        "standings": [(each, done.get(each.stage, (0, 0))[0]) for each in standings],
        "chosen": chosen,
        # A pause at one stage can bar another, and is lifted where it began.
        "liftable": any(each.stage == chosen.stage and each.pause_reason for each in member.standings.all()),
        "contesting": member.contests.filter(state="open").count(),
        "page": page,
        "failures": [drawing(answer.question.gold, names, answer.content) for answer in page],
    }


@lead_page
def revoke(request: HttpRequest, project: Project, member_id: int) -> Context:
    member = get_object_or_404(project.members.select_related("user"), pk=member_id, role=Member.Role.WORKER)
    jobs = project.jobs.filter(kind=revocation.REVOKE, arguments__member=member.pk)
    job = jobs.order_by("created_at").last()
    if job is None or job.state == Job.State.FAILED:
        return {"member": member, "job": job, "effect": revoking.effect_of(member), "asking": True}
    return {"member": member, "job": job, "effect": job.result}


def _charts(member: Member) -> list[Chart]:
    today = timezone.now().date()
    since = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(DAYS_CHARTED - 1)
    hours = defaultdict[date, float](float)
    for start, seconds in member.hours.filter(start__gte=since).values_list("start").annotate(Sum("seconds")):
        hours[start.date()] += seconds / 3600
    accuracy = defaultdict[str, dict[date, float]](dict)
    for stage, day, value in member.past_standings.filter(day__gte=since).values_list(
        "stage", "day", "accuracy"
    ):
        accuracy[stage][day] = value
    if not (known := set(hours).union(*accuracy.values())):
        return []
    days = [today - timedelta(ago) for ago in range(max((today - min(known)).days, 6), -1, -1)]
    labels = [f"{day.day} {day:%b}" for day in days]
    lines = [
        Series(STAGES[name].title, _carried(accuracy[name], days)) for name in STAGES if name in accuracy
    ]
    bars = [Series("Active hours", [round(hours[day], 2) for day in days])]
    return [
        Chart("Estimated accuracy", "lines", labels, lines, "Day (UTC)", percent=True),
        Chart("Active hours", "bars", labels, bars, "Day (UTC)"),
    ]


def _carried(points: dict[date, float], days: list[date]) -> list[float | None]:
    """A standing holds through the days on which they do not work."""
    value = None
    return [value := points.get(day, value) for day in days]
