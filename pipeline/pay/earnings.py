"""One member's pay. Gold earns what other work does, so nothing here gives it away."""

from dataclasses import dataclass

from django.db.models import Sum

from pipeline.ledger import post_answers
from pipeline.models import Account, Member
from pipeline.pay.payouts import dues
from pipeline.pay.rates import rate_in_words, terms_of


@dataclass(frozen=True)
class Earnings:
    currency: str
    rate: str
    earned: int
    base_rewards: int
    paid: int
    owed: int


def earned_by(member: Member) -> int:
    post_answers(member.project, Member.objects.filter(pk=member.pk))
    return Account.objects.filter(member=member).values_list("earned", flat=True).first() or 0


def earnings_of(member: Member) -> Earnings:
    return Earnings(
        currency=terms_of(member.project).currency,
        rate=rate_in_words(member.project),
        earned=earned_by(member),
        base_rewards=member.advances.aggregate(sum=Sum("amount"))["sum"] or 0,
        paid=member.payments.aggregate(sum=Sum("amount"))["sum"] or 0,
        owed=sum(line.amount for line in dues(member.project, Member.objects.filter(pk=member.pk))),
    )
