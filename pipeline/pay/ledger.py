"""Adding new answers to the running totals, each exactly once.

A member's answers are saved one request at a time, so their ids only rise, and one id marks the place.
"""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from pipeline.database import sql
from pipeline.models import Account, Answer, Assignment, Hour, Member, Project
from pipeline.models.pay import Share
from pipeline.models.studies import Participation

AT_ONCE = 5000


def post_answers(project: Project, members: QuerySet[Member] | None = None) -> None:
    """Bring the totals of these members, or of all, up to date."""
    new = Answer.objects.filter(member=OuterRef("pk"), id__gt=Coalesce(OuterRef("account__last_answer"), 0))
    behind = (project.members.all() if members is None else members).filter(Exists(new))
    for member_id in list(behind.order_by("id").values_list("id", flat=True)):
        while _post(project, member_id) == AT_ONCE:
            pass


def account_of(member: Member) -> Account:
    """Brought up to date, and so are the member's hours. It is unsaved if they have never answered."""
    post_answers(member.project, Member.objects.filter(pk=member.pk))
    return Account.objects.filter(member=member).first() or Account()


@transaction.atomic
def _post(project: Project, member_id: int) -> int:
    account, _ = Account.objects.select_for_update(no_key=True).get_or_create(member_id=member_id)
    answers = list(_answers(member_id).filter(id__gt=account.last_answer)[:AT_ONCE])
    if not answers:
        return 0
    price = _pricing(project, member_id)
    begun = Hour.objects.filter(member=member_id, start__gte=_hour_of(min(each[-1] for each in answers)))
    hours = {(hour.stage, hour.start): hour for hour in begun}
    parts = list(
        Participation.objects.filter(member=member_id).order_by("-id").values_list("id", "consented_at")
    )
    shares = Counter[int]()
    for id, stage, claimed, right, purpose, leased_at, sent_at in answers:
        seconds = claimed if project.simulated else _credit(account, claimed, leased_at, sent_at)
        earned = price(stage, seconds, sent_at)
        start = _hour_of(sent_at)
        if (stage, start) not in hours:
            hours[stage, start] = Hour(project_id=project.pk, member_id=member_id, stage=stage, start=start)
        hour = hours[stage, start]
        account.add(seconds, earned)
        hour.add(seconds, earned)
        if right is not None and purpose != Assignment.Purpose.TRAINING:
            hour.gold += 1
            hour.gold_right += right
        if part := next((part for part, began in parts if began <= sent_at), None):
            shares[part] += earned
        account.last_answer = id
    for part, earned in shares.items():
        share, _ = Share.objects.get_or_create(participation_id=part)
        share.earned += earned
        share.save()
    sql.save(list(hours.values()))
    account.save()
    return len(answers)


def recount(project: Project, member_id: int, last_answer: int) -> Account:
    """An unsaved account, added up afresh from the answers."""
    account, price = Account(), _pricing(project, member_id)
    for _, stage, claimed, _, _, leased_at, sent_at in (
        _answers(member_id).filter(id__lte=last_answer).iterator()
    ):
        seconds = claimed if project.simulated else _credit(account, claimed, leased_at, sent_at)
        account.add(seconds, price(stage, seconds, sent_at))
    return account


def _answers(member_id: int) -> QuerySet[Answer, Any]:
    return (
        Answer.objects.filter(member=member_id)
        .order_by("id")
        .values_list(
            "id",
            "question__stage",
            "seconds",
            "right",
            "assignment__purpose",
            "assignment__leased_at",
            "created_at",
        )
    )


def _pricing(project: Project, member_id: int) -> Callable[[str, float, datetime], int]:
    """What an answer earns: the rate of its time, or nothing if the member was then a lead."""
    rates = list(project.rates.order_by("-since", "-id"))
    roles = list(Member.objects.filter(pk=member_id).values_list("role", "role_changes__at"))
    leads_now, changes = roles[0][0] == Member.Role.LEAD, [at for _, at in roles if at]

    def price(stage: str, seconds: float, sent_at: datetime) -> int:
        swapped_since = sum(at > sent_at for at in changes) % 2 == 1
        if leads_now != swapped_since:
            return 0
        return next((rate.price(stage, seconds) for rate in rates if rate.since <= sent_at), 0)

    return price


def _credit(account: Account, claimed: float, leased_at: datetime, sent_at: datetime) -> float:
    """The browser measures active time. Tasks held side by side cannot claim the same seconds twice."""
    began = max(leased_at, account.busy_until or leased_at)
    seconds = max(min(claimed, (sent_at - began).total_seconds()), 0)
    account.busy_until = began + timedelta(seconds=seconds)
    return seconds


def _hour_of(time: datetime) -> datetime:
    return time.replace(minute=0, second=0, microsecond=0)
