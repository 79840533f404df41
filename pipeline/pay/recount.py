"""Checking the running totals and the payouts against the answers."""

import math

from django.db.models import F, Sum

from pipeline.database import sql
from pipeline.models import Account, Project
from pipeline.pay.ledger import recount


def problems(project: Project) -> list[str]:
    found = []
    for member in project.members.filter(account__isnull=False).order_by("id"):
        with sql.one_moment():
            account = Account.objects.get(member=member)
            hours = member.hours.aggregate(
                answers=Sum("answers"), seconds=Sum("seconds"), earned=Sum("earned")
            )
            paid = member.payments.aggregate(sum=Sum("amount"))["sum"] or 0
        counted = recount(project, member.id, account.last_answer)
        for field, by_hour in hours.items():
            right = getattr(counted, field)
            for where, kept in (("account", getattr(account, field)), ("hours", by_hour or 0)):
                if not math.isclose(kept, right, rel_tol=0, abs_tol=0.01):
                    found.append(
                        f"Member {member.id}: {field} is {kept} in the {where}, but {right} recounted."
                    )
        if paid > counted.earned:
            found.append(f"Member {member.id} has been paid {paid}, and has earned only {counted.earned}.")
    wrong = project.payouts.annotate(sum=Sum("payments__amount", default=0)).exclude(total=F("sum"))
    return found + [f"Payout {payout.number} is not the sum of its lines." for payout in wrong]
