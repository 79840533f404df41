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

from annotation.errors import InputError
from pipeline.ledger import post_answers
from pipeline.models import Account, Member, Project
from pipeline.models.pay import Advance, Payment, Payout, Terms
from pipeline.pay.money import plain, whole_units
from pipeline.pay.rates import terms_of

# The most that Prolific takes in one bulk payment.
BONUS_LINES = 200


@transaction.atomic
def record_advance(member: Member, *, submission: str, participant: str, study: str, amount: int) -> None:
    """Note that a marketplace submission has begun. What the member earns from now on belongs to it."""
    post_answers(member.project, Member.objects.filter(pk=member.pk))
    account, _ = Account.objects.select_for_update(no_key=True).get_or_create(member=member)
    if not member.advances.filter(submission=submission).exists():
        member.advances.filter(earned_until=None).update(earned_until=account.earned)
        member.advances.create(
            submission=submission,
            participant=participant,
            study=study,
            amount=amount,
            earned_before=account.earned,
        )


def dues(project: Project, members: QuerySet[Member] | None = None) -> list[Payment]:
    """The unsaved lines of a payout made now. Fractions of a minor unit stay owed."""
    members = project.members.all() if members is None else members
    currency = terms_of(project).currency
    # Read before the advances: one recorded in between then begins at or after these earnings.
    accounts = list(
        Account.objects.filter(member__in=members, earned__gt=0)
        .order_by("member")
        .values_list("member", "member__user__username", "earned")
    )
    payments = Payment.objects.filter(member__in=members).values_list("member", "advance")
    paid = Counter({(who, advance): total for who, advance, total in payments.annotate(Sum("amount"))})
    advances = defaultdict(list)
    for advance in Advance.objects.filter(member__in=members).order_by("id"):
        advances[advance.member_id].append(advance)
    lines = []
    for member_id, name, earned in accounts:
        direct = advances[member_id][0].earned_before if advances[member_id] else earned
        parts: list[tuple[Advance | None, str, int]] = [(None, name, direct)]
        for each in advances[member_id]:
            until = earned if each.earned_until is None else each.earned_until
            parts.append((each, each.participant, until - each.earned_before - each.amount))
        for part, payee, due in parts:
            if (amount := whole_units(due - paid[member_id, part and part.id], currency)) > 0:
                lines.append(Payment(member_id=member_id, advance=part, name=payee, amount=amount))
    return lines


def lock_terms(project: Project) -> Terms:
    """Payouts and changes of terms take turns."""
    return Terms.objects.select_for_update(no_key=True).get_or_create(project=project)[0]


def pay_out(project: Project, by: User | None = None, key: str = "") -> Payout:
    """Record all that is owed as paid. A key that has been used gives its payout again."""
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
    direct, bonuses = [], defaultdict[str, Counter[str]](Counter)
    for line in payout.payments.select_related("advance").order_by("id"):
        if line.advance:
            bonuses[line.advance.study][line.name] += line.amount
        else:
            direct.append([line.member_id, _as_text(line.name), plain(line.amount, currency), currency])
    files = {f"{stem}.csv": _csv([["member", "name", "amount", "currency"], *direct])} if direct else {}
    for number, (study, amounts) in enumerate(bonuses.items(), 1):
        rows = [[_as_text(name), plain(amount, currency)] for name, amount in amounts.items()]
        for part, at in enumerate(range(0, len(rows), BONUS_LINES), 1):
            files[f"{stem}-bonuses-{number}.{part}-{slugify(study)}.csv"] = _csv(rows[at : at + BONUS_LINES])
    return files


def _as_text(name: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
