from django.db import models

from annotation.models import Image
from pipeline.models.crew import Member, Project


class Proposal(models.Model):
    """A category that a worker found missing, and the object that they wanted it for."""

    class State(models.TextChoices):
        OPEN = "open"
        TAKEN = "taken"  # as a category, or as a synonym
        DISMISSED = "dismissed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals")
    member = models.ForeignKey(Member, models.CASCADE, related_name="proposals", db_index=False)
    name = models.CharField(max_length=200)
    # What spellings of the name share. Proposals are grouped by it.
    key = models.TextField()
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    x = models.FloatField()
    y = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "key", "image"], name="one_proposal_per_sighting")
        ]
