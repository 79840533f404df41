"""What a project may spend, and what it has paid. Money is in millionths of the project's currency."""

from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from pipeline.models.crew import Member, Project
from pipeline.models.studies import Participation


class Terms(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="terms")
    currency = models.CharField(max_length=3, default="USD")
    # None for no limit.
    budget = models.PositiveBigIntegerField(null=True)
    # Per active hour.
    wage_floor = models.PositiveBigIntegerField(default=8_000_000)
    fee_percent = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(0))
    # The pay that had built up when the fee last changed, and what it cost with the fees of its time.
    earlier_pay = models.PositiveBigIntegerField(default=0)
    earlier_cost = models.PositiveBigIntegerField(default=0)
    # Whether the last draw of negatives was cut short for want of money.
    negatives_held = models.BooleanField(default=False)

    def with_fee(self, amount: float) -> int:
        return round(Decimal(amount) * (100 + self.fee_percent) / 100)

    def cost_of_all(self, pay: int) -> int:
        """All pay so far, with fees. Pay falls when someone forfeits a base reward."""
        if pay < self.earlier_pay:
            return self.earlier_cost * pay // self.earlier_pay
        return self.earlier_cost + self.with_fee(pay - self.earlier_pay)


class Share(models.Model):
    """What was earned within one marketplace submission. The base reward is taken off this."""

    participation = models.OneToOneField(
        Participation, models.CASCADE, primary_key=True, related_name="share"
    )
    earned = models.PositiveBigIntegerField(default=0)


class Payout(models.Model):
    """All that was owed at one moment. It is never changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="payouts", db_index=False)
    number = models.PositiveIntegerField()
    # Chosen by the sender, so that a request sent again finds its payout.
    key = models.CharField(max_length=100)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    total = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_payout_per_number"),
            models.UniqueConstraint(fields=["project", "key"], name="one_payout_per_key"),
        ]


class Payment(models.Model):
    """One line of a payout: direct pay, or the bonus for a marketplace submission."""

    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments")
    member = models.ForeignKey(Member, models.CASCADE, related_name="payments")
    participation = models.ForeignKey(Participation, models.CASCADE, null=True, related_name="payments")
    # The user name or participant id at the time.
    name = models.CharField(max_length=200)
    amount = models.PositiveBigIntegerField()
