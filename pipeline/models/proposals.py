from django.db import models

from pipeline.models.crew import Project


class Proposal(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals")
