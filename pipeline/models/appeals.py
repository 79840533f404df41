"""What waits for a lead's word: workers' contests, failed objects and audit samples."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Image, Instance, Mask
from pipeline.models.crew import Member, Project
from pipeline.models.queue import Assignment


class Contest(models.Model):
    """A worker's objection to a pause, or to the rejection of something that they drew."""

    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DECLINED = "declined"

    project = models.ForeignKey(Project, models.CASCADE, related_name="contests", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="contests")
    stage = models.CharField(max_length=20)
    # One of these two: the task in which they drew, or which of their pauses at the stage it is, from 0.
    assignment = models.OneToOneField(Assignment, models.CASCADE, null=True, related_name="contest")
    pause = models.PositiveIntegerField(null=True)
    words = models.CharField(max_length=500)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reply = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "stage", "pause"], name="one_contest_per_pause")
        ]
        indexes = [models.Index(fields=["project", "id"], condition=Q(state="open"), name="open_contests")]


class Dismissal(models.Model):
    """A lead leaves a failed object without a mask. It holds until somebody draws the object again."""

    instance = models.OneToOneField(Instance, models.CASCADE, primary_key=True, related_name="dismissal")
    last_mask = models.PositiveBigIntegerField()


class AuditSample(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_samples")
    size = models.PositiveIntegerField()
    # When it was drawn, and from how many masks. Null until then.
    drawn_at = models.DateTimeField(null=True)
    population = models.PositiveIntegerField(null=True)


class AuditedMask(models.Model):
    """A copy of a mask as it was when sampled, so that no later fix changes what is judged."""

    sample = models.ForeignKey(AuditSample, models.CASCADE, related_name="masks", db_index=False)
    # In random order, from 1.
    place = models.PositiveIntegerField()
    mask = models.ForeignKey(Mask, models.SET_NULL, null=True, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    category = models.CharField(max_length=200)
    segmentation = models.JSONField()
    good = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "place"], name="one_mask_per_place")]
