"""A project's pay at a glance, for the page, the API and the command."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Sum

from pipeline.models import Account, Project
from pipeline.pay import wages
from pipeline.pay.budget import budget_note, spent
from pipeline.pay.estimates import Prices
from pipeline.pay.ledger import post_answers
from pipeline.pay.payouts import dues
from pipeline.pay.rates import describe, rate_of, terms_of


@dataclass(frozen=True)
class Summary:
    """Money is in millionths. `spent` and `per_image` include fees."""

    currency: str
    budget: int | None
    wage_floor: int
    fee_percent: float
    rate: str
    spent: int
    per_image: int
    paid: int
    owed: int
    people_owed: int
    budget_note: str | None
    stages: list[wages.StageWage]
    workers_under_floor: int


@dataclass(frozen=True)
class WorkerPay:
    member: int
    name: str
    removed: bool
    answers: int
    hours: float
    earned: int
    owed: int
    wage: int | None
    under_floor: bool


def summary(project: Project) -> Summary:
    post_answers(project)
    terms, prices, lines = terms_of(project), Prices(project), dues(project)
    return Summary(
        currency=terms.currency,
        budget=terms.budget,
        wage_floor=terms.wage_floor,
        fee_percent=float(terms.fee_percent),
        rate=describe(project, prices.rate, terms.currency),
        spent=spent(project),
        per_image=terms.with_fee(prices.image()),
        paid=project.payouts.aggregate(sum=Sum("total"))["sum"] or 0,
        owed=sum(line.amount for line in lines),
        people_owed=len({line.member_id for line in lines}),
        budget_note=budget_note(project),
        stages=wages.stage_wages(project, prices),
        workers_under_floor=wages.workers_under_floor(project),
    )


def pay_of(project: Project, accounts: Iterable[Account]) -> list[WorkerPay]:
    accounts = list(accounts)
    floor = terms_of(project).wage_floor if rate_of(project).pays else 0
    owed = Counter[int]()
    for line in dues(project, project.members.filter(id__in=[each.member_id for each in accounts])):
        owed[line.member_id] += line.amount
    return [
        WorkerPay(
            member=each.member_id,
            name=each.member.user.username,
            removed=not each.member.active,
            answers=each.answers,
            hours=each.seconds / 3600,
            earned=each.earned,
            owed=owed[each.member_id],
            wage=(hourly := wages.wage(each.earned, each.seconds)),
            under_floor=wages.is_under(hourly, floor),
        )
        for each in accounts
    ]
