"""One member's pay. Gold earns what other work does, so nothing here gives it away."""

from dataclasses import dataclass

from django.db.models import Sum

from pipeline.models import Member
from pipeline.pay.ledger import account_of
from pipeline.pay.money import in_words
from pipeline.pay.payouts import dues
from pipeline.pay.rates import rate_in_words, terms_of
from pipeline.pay.rewards import rewarded


@dataclass(frozen=True)
class Earnings:
    currency: str
    rate: str
    earned: int
    base_rewards: int
    paid: int
    owed: int


@dataclass(frozen=True)
class Tally:
    """In words, for the workspace. Both are empty while the work is unpaid."""

    earned: str
    rate: str


def _rate_for(member: Member) -> str:
    return "" if member.role == Member.Role.LEAD else rate_in_words(member.project)


def tally_of(member: Member) -> Tally:
    rate, earned = _rate_for(member), account_of(member).earned
    return Tally(in_words(earned, terms_of(member.project).currency) if rate or earned else "", rate)


def earnings_of(member: Member) -> Earnings:
    rewards = rewarded(member.project).filter(member=member)
    return Earnings(
        currency=terms_of(member.project).currency,
        rate=_rate_for(member),
        earned=account_of(member).earned,
        base_rewards=rewards.aggregate(sum=Sum("base_reward"))["sum"] or 0,
        paid=member.payments.aggregate(sum=Sum("amount"))["sum"] or 0,
        owed=sum(line.amount for line in dues(member.project, Member.objects.filter(pk=member.pk))),
    )
