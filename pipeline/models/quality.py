"""Gold, and what it says about each worker."""

from django.db import models
from django.db.models import Q

from pipeline.models.crew import Member, Project
from pipeline.models.queue import Question

DOUBTED = Q(state="suspect") | Q(state="active", flag__gt="")


class Gold(models.Model):
    """What a gold question shows and what its answer is.

    Both are frozen, and neither is part of the dataset.
    """

    class State(models.TextChoices):
        ACTIVE = "active"
        SUSPECT = "suspect"  # reliable workers keep failing it, so it waits for the lead
        RETIRED = "retired"

    class Source(models.TextChoices):
        FILE = "file"
        LEAD = "lead"
        PROMOTED = "promoted"

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="gold")
    project = models.ForeignKey(Project, models.CASCADE, related_name="gold", db_index=False)
    stage = models.CharField(max_length=20)
    source = models.CharField(max_length=10, choices=Source)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    view = models.JSONField()
    solution = models.JSONField()
    key = models.JSONField()
    # A place in a random order that keeps each image's gold together.
    shuffle = models.FloatField()
    # How reliable workers have done on it since the lead last vouched for it.
    passed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    flag = models.CharField(max_length=500, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "stage", "shuffle"], condition=Q(state="active"), name="gold_to_serve"
            ),
            models.Index(fields=["project", "state"], name="gold_by_state"),
            models.Index(fields=["project", "question"], condition=DOUBTED, name="doubted_gold"),
        ]


class Standing(models.Model):
    """A worker's measured quality at one stage. `Member.routes` holds what follows from it."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="standings", db_index=False)
    stage = models.CharField(max_length=20)
    tally = models.JSONField(default=dict)
    # The estimated share of right answers, and the range that it very likely lies in.
    accuracy = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    trusted = models.BooleanField(default=False)
    # What the worker is told. Empty unless they are paused.
    pause_reason = models.CharField(max_length=500, blank=True)
    paused_by_lead = models.BooleanField(default=False)
    pauses_lifted = models.PositiveIntegerField(default=0, db_default=0)
    # At a stage where they draw, the ids of their latest answers, so that no page searches for them.
    latest_drawn = models.JSONField(default=list)
    # The route that follows, until it has been copied to the member.
    unpublished = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "stage"], name="one_standing_per_stage")]


class PastStanding(models.Model):
    """The accuracy with which a standing ended one day, in UTC."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="past_standings", db_index=False)
    stage = models.CharField(max_length=20)
    day = models.DateField()
    accuracy = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "day", "stage"], name="one_standing_per_day")
        ]
