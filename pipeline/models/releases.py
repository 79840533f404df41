"""Releases, and what must stay the same from one to the next."""

import secrets

from django.db import models
from django.utils import timezone

from annotation.models import Image
from pipeline.models.crew import Member, Project


class Release(models.Model):
    """The row appears only once every file is stored, and never changes. Until then there is only a job."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases", db_index=False)
    # From 1, with no gaps.
    number = models.PositiveIntegerField()
    # The id of the job that built it.
    job = models.UUIDField(null=True, unique=True)
    # The moment that it shows.
    created_at = models.DateTimeField(default=timezone.now)
    simulated = models.BooleanField(default=False)
    formats = models.JSONField(default=list)
    # By split: the percentage of new images that it was given, and how many images it has.
    shares = models.JSONField(default=dict)
    splits = models.JSONField(default=dict)
    masks = models.PositiveIntegerField(default=0)
    changes = models.JSONField(default=dict)
    # By format.
    manifests = models.JSONField(default=dict)
    # The datasheet, as `Section`s for pages and as the Markdown in the archives.
    sections = models.JSONField(default=list)
    datasheet = models.TextField(blank=True)
    # Each as an `Archive`.
    archives = models.JSONField(default=list)
    # In storage: what the next release is compared with.
    ledger = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_release_per_number")]


class Placement(models.Model):
    """The split that an image was last released in. It outlasts the image's being left out."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="placement")
    split = models.CharField(max_length=5)


def random_pseudonym() -> str:
    return secrets.token_hex(5)


class Pseudonym(models.Model):
    """What releases call a member. It is drawn at random, so nothing about them leads to it."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="pseudonym")
    name = models.CharField(max_length=10, default=random_pseudonym)
