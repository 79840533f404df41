"""What is owed, and the record of paying it."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.text import slugify

from annotation.batches import batches
from annotation.errors import InputError
from pipeline.models import Account, Member, Project
from pipeline.models.pay import Payment, Payout, Terms
from pipeline.models.studies import Participation, Study
from pipeline.pay.ledger import post_answers
from pipeline.pay.money import plain, whole_units
from pipeline.pay.rates import terms_of
from pipeline.pay.rewards import check_rewards, rewarded
from pipeline.wording import inert

# The most that Prolific takes in one bulk payment.
BONUS_LINES = 200


def dues(project: Project, members: QuerySet[Member] | None = None) -> list[Payment]:
    """The unsaved lines of a payout made now. Fractions of a minor unit stay owed."""
    members = project.members.all() if members is None else members
    currency = terms_of(project).currency
    # Read before the shares, so that an answer posted in between cannot pass for direct pay.
    accounts = list(
        Account.objects.filter(member__in=members, earned__gt=0)
        .order_by("member")
        .values_list("member", "member__user__username", "earned")
    )
    payments = Payment.objects.filter(member__in=members).values_list("member", "participation")
    paid = Counter({(who, part): total for who, part, total in payments.annotate(Sum("amount"))})
    submissions = defaultdict(list)
    rewards = dict(rewarded(project).filter(member__in=members).values_list("id", "base_reward"))
    for who, id, participant, earned in (
        Participation.objects.filter(member__in=members, share__isnull=False)
        .order_by("id")
        .values_list("member", "id", "participant_id", "share__earned")
    ):
        submissions[who].append((id, participant, earned, rewards.get(id, 0)))
    lines = []
    for who, name, direct in accounts:
        debts: list[tuple[int | None, str, int]] = []
        for id, participant, earned, reward in submissions[who]:
            direct -= earned
            debts.append((id, participant, earned - reward))
        for part, payee, due in [(None, name, direct), *debts]:
            if (amount := whole_units(due - paid[who, part], currency)) > 0:
                lines.append(Payment(member_id=who, participation_id=part, name=payee, amount=amount))
    return lines


def lock_terms(project: Project) -> Terms:
    """Payouts and changes of terms take turns."""
    return Terms.objects.select_for_update(no_key=True).get_or_create(project=project)[0]


def pay_out(project: Project, by: User | None = None, key: str = "") -> Payout:
    """Record all that is owed as paid. A key that has been used gives its payout again."""
    check_rewards(project)
    post_answers(project)
    with transaction.atomic():
        lock_terms(project)
        if key and (earlier := project.payouts.filter(key=key).first()):
            return earlier
        lines = dues(project)
        if not lines:
            raise InputError(
                "Nothing is owed. Everything earned so far is in an earlier payout or a base reward."
            )
        payout = project.payouts.create(
            number=project.payouts.count() + 1,
            key=key or uuid4().hex,
            by=by,
            total=sum(line.amount for line in lines),
        )
        for line in lines:
            line.payout = payout
        Payment.objects.bulk_create(lines, batch_size=1000)
    return payout


def payout_files(payout: Payout) -> dict[str, str]:
    """By file name: the direct pay, and each study's bonus lists. Every payment is in exactly one."""
    currency, stem = terms_of(payout.project).currency, f"payout-{payout.number}"
    direct, bonuses = [], defaultdict[Study, list[list[str]]](list)
    for line in payout.payments.select_related("participation__study", "member__user").order_by("id"):
        # An anonymised person has no id, and Prolific refuses a whole list for one that it does not know.
        if line.participation and line.member.user.is_active:
            bonuses[line.participation.study].append([inert(line.name), plain(line.amount, currency)])
        else:
            direct.append([line.member_id, inert(line.name), plain(line.amount, currency), currency])
    files = {f"{stem}.csv": _csv([["member", "name", "amount", "currency"], *direct])} if direct else {}
    for study, rows in bonuses.items():
        for part, lines in enumerate(batches(rows, BONUS_LINES), 1):
            files[f"{stem}-bonuses-{study.pk}.{part}-{slugify(study.name)}.csv"] = _csv(lines)
    return files


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
