from django.db import models

from annotation.models import Sheet


class SceneFromFile(models.Model):
    """A scene that was imported as a draft. It stands where a worker's answer would, as round 0."""

    sheet = models.OneToOneField(Sheet, models.CASCADE, primary_key=True, related_name="+")
    # Its regions as workers are shown them, and as the file wrote them.
    shown = models.JSONField()
    verbatim = models.JSONField()
