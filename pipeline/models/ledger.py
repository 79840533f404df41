"""Running totals of answers, time and pay, so that no page has to add up answers.

Money is in millionths of the project's currency.
"""

from collections.abc import Mapping

from django.db import models
from django.utils import timezone

from pipeline.models.crew import Member, Project


class Rate(models.Model):
    """What work earns from one moment on. It is never changed, only followed by another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rates")
    since = models.DateTimeField(default=timezone.now)
    per_hour = models.PositiveBigIntegerField(default=0)
    # By stage.
    per_answer = models.JSONField(default=dict)

    @property
    def pays(self) -> bool:
        return bool(self.per_hour or any(self.per_answer.values()))

    def price(self, stage: str, seconds: float) -> int:
        return round(self.per_hour * seconds / 3600) + int(self.per_answer.get(stage, 0))

    def total(self, answers_by_stage: Mapping[str, float], seconds: float) -> float:
        by_answer: float = sum(self.per_answer.get(stage, 0) * n for stage, n in answers_by_stage.items())
        return self.per_hour * seconds / 3600 + by_answer


class RoleChange(models.Model):
    """A worker became a lead, or the reverse. Only what is answered as a worker earns."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="role_changes")
    at = models.DateTimeField(default=timezone.now)


class Totals(models.Model):
    """Gold, training, late and revoked answers are work too."""

    answers = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    earned = models.PositiveBigIntegerField(default=0)

    class Meta:
        abstract = True

    def add(self, seconds: float, earned: int) -> None:
        self.answers += 1
        self.seconds += seconds
        self.earned += earned


class Account(Totals):
    """All of one member's work, up to and including one answer."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="account")
    last_answer = models.PositiveBigIntegerField(default=0)
    # How far the seconds credited so far reach, laid end to end.
    busy_until = models.DateTimeField(null=True)


class Hour(Totals):
    """One member's work at one stage, in one hour of the clock."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="hours", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="hours", db_index=False)
    stage = models.CharField(max_length=20)
    start = models.DateTimeField()
    # Marked gold answers, but for training.
    gold = models.PositiveIntegerField(default=0)
    gold_right = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "start", "stage"], name="one_row_per_hour")]
        indexes = [models.Index(fields=["project", "start"], name="hours_in_order")]


class Figure(models.Model):
    """The last result of a count that is too slow for a request."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="figures", db_index=False)
    name = models.CharField(max_length=100)
    value = models.JSONField(null=True)
    counted_at = models.DateTimeField(null=True)
    # Nobody asks for another count before this.
    good_until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_figure_per_name")]
