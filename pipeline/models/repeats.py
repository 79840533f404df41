"""Images that are annotated more than once, and who may work on which of their runs."""

from django.db import models

from annotation.models import Image, Sheet
from pipeline.models.crew import Project
from pipeline.models.queue import Question

# How the names of the replicas that hold repeats begin.
REPEAT = "repeat"
# The stages whose answers make points and outlines, and those that show nothing of one run alone.
MAKING_STAGES = ("mark", "box", "segment", "scene")
SHARED_STAGES = ("spot", "negative")


class Run(models.Model):
    """One sheet of an image in the sample."""

    sheet = models.OneToOneField(Sheet, models.CASCADE, primary_key=True, related_name="run")
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    image = models.ForeignKey(Image, models.CASCADE, related_name="runs")
    # 0 for the dataset's own. Repeats count from 1.
    number = models.PositiveSmallIntegerField()
    # On a repeat that shares stage 1: the ids of the categories that it was given.
    categories = models.JSONField(null=True)
    # Whether the sample has been measured since this run was over.
    measured = models.BooleanField(default=False)


class Exposure(models.IntegerChoices):
    """What somebody knows of an image's other runs."""

    NONE = 0
    SAW = 1
    MADE = 2


class Waiver(models.Model):
    """Nobody is left for this question who knows less of the other runs than this."""

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="waiver")
    exposure = models.PositiveSmallIntegerField(choices=Exposure)


def being_repeated(image: str) -> models.Exists:
    """True for a row whose image, at this path, has a repeat under way."""
    repeats = Run.objects.filter(image=models.OuterRef(image), number__gt=0)
    return models.Exists(repeats.exclude(sheet__status=Sheet.Status.FINISHED))
