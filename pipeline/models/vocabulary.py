"""What is remembered while a vocabulary is surveyed and pruned."""

from django.db import models
from django.utils import timezone

from annotation.models import Category, Sheet
from pipeline.models.crew import Project


class Retirement(models.Model):
    """What bringing a retired category back has to know."""

    category = models.OneToOneField(Category, models.CASCADE, primary_key=True, related_name="+")
    since = models.DateTimeField(default=timezone.now)
    # The ids of the gold that names it and was withdrawn.
    gold = models.JSONField(default=list)


class Surveyed(models.Model):
    """An image in a survey's sample."""

    sheet = models.OneToOneField(Sheet, models.CASCADE, primary_key=True, related_name="surveyed")
    project = models.ForeignKey(Project, models.CASCADE, related_name="surveyed")
