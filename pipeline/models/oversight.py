"""What leads have done."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models import Image, Instance, Mask
from pipeline.models.crew import Project


class Act(models.Model):
    """One thing that a lead did to one subject. It is never edited."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="acts", db_index=False)
    lead = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # A verb, with underscores for spaces.
    act = models.CharField(max_length=40)
    # Its subject in words, and whichever of these it has.
    what = models.CharField(max_length=500, blank=True)
    image = models.ForeignKey(Image, models.SET_NULL, null=True, related_name="acts")
    instance = models.ForeignKey(Instance, models.SET_NULL, null=True, related_name="acts")
    mask = models.ForeignKey(Mask, models.SET_NULL, null=True, related_name="acts")
    why = models.CharField(max_length=500, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="acts_in_order")]

    @property
    def title(self) -> str:
        return self.act.replace("_", " ").capitalize()
