from django.db import models

from pipeline.models.crew import Project


class Release(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="releases", db_index=False)
    number = models.PositiveIntegerField()
