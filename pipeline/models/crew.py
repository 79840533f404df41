"""A project, and the people in it."""

import copy
from functools import cached_property
from typing import ClassVar

from django.conf import settings
from django.db import models

from annotation.models import Category, Dataset, Replica, Sheet
from pipeline.rules import Rules, rules_named
from pipeline.workflows import AMODAL, WORKFLOWS

# How the name of a project begins while its rows are being removed. No name that people give is unprintable.
DELETED = "\x7fdeleted:"
# How the name of an account that stands in for an anonymised member begins. No person's name has a colon.
ANONYMOUS = "anonymous:"


class LiveProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().exclude(name__startswith=DELETED)


class Project(Dataset):
    """A dataset, with the way in which a crowd makes it."""

    workflow = models.CharField(max_length=20, default="lvis")
    rules_name = models.CharField(max_length=20)
    # The thresholds that the lead has changed, by their names in `Rules`.
    thresholds = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    paused = models.BooleanField(default=False)
    # By category id, the share of new sightings that go on, for categories that would pass the positive cap.
    positive_rates = models.JSONField(default=dict)
    # The stages that have active gold, so that a claim need not look.
    gold_stages = models.JSONField(default=list)

    # Whether its masks have been sent on for amodal completion.
    completes_masks = models.BooleanField(default=False)

    # Whether images are only spotted, and then wait.
    surveying = models.BooleanField(default=False)
    # How often the vocabulary has changed other than by growing. At 0, no category has ever been retired.
    vocabulary_changes = models.PositiveIntegerField(default=0)

    # True only on the copy that `as_author` makes.
    authoring = False

    objects: ClassVar[LiveProjects] = LiveProjects()

    @cached_property
    def rules(self) -> Rules:
        return rules_named(self.rules_name, self.thresholds)

    @property
    def stage_names(self) -> tuple[str, ...]:
        return WORKFLOWS[self.workflow] + (AMODAL if self.completes_masks else ())

    def as_author(self) -> "Project":
        """The project as it runs for a lead who is making gold: their word is final."""
        project = copy.copy(self)
        project.rules = rules_named("solo", {"lease_minutes": self.rules.lease_minutes})
        project.authoring = True
        return project

    def vocabulary_size(self) -> int:
        """The highest category number."""
        return self.categories.aggregate(last=models.Max("number"))["last"] or 0

    def vocabulary_version(self) -> int:
        return self.vocabulary_size() + self.vocabulary_changes

    def note_vocabulary_change(self) -> None:
        """Have workers' pages fetch the vocabulary again."""
        Project.objects.filter(pk=self.pk).update(vocabulary_changes=models.F("vocabulary_changes") + 1)
        self.refresh_from_db(fields=["vocabulary_changes"])

    @property
    def vocabulary(self) -> models.QuerySet[Category]:
        """The categories that workers are asked about."""
        return self.categories.filter(merged_into=None, retired=False)

    def newest_category(self) -> int:
        """The highest number in the vocabulary."""
        return self.vocabulary.aggregate(last=models.Max("number"))["last"] or 0

    @cached_property
    def replica(self) -> Replica:
        return self.replicas.get(exported=True)

    @property
    def sheets(self) -> models.QuerySet[Sheet]:
        return Sheet.objects.filter(replica=self.replica)

    @property
    def waiting_sheets(self) -> models.QuerySet[Sheet]:
        """Those that can be started, which an image imported without its photo cannot."""
        return self.sheets.filter(status=Sheet.Status.WAITING).exclude(image__file="")

    @property
    def crew(self) -> models.QuerySet["Member"]:
        return self.members.filter(active=True, works=True)


class Member(models.Model):
    class Role(models.TextChoices):
        LEAD = "lead"
        WORKER = "worker"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.WORKER)
    # A removed member keeps their answers and loses all access.
    active = models.BooleanField(default=True)
    # Whether they count as crew. A lead does once they have asked for a task.
    works = models.BooleanField(default=True)
    # Per stage, the sheet below which nothing is left for them and until when that is trusted.
    cursors = models.JSONField(default=dict)
    # Per stage, the `Route` that Celery has worked out from their standing.
    routes = models.JSONField(default=dict)
    # The stages whose training and qualifying they have been through.
    qualified = models.JSONField(default=list)
    # Per stage, how many gold questions are to be slipped in at the next change of image.
    gold_owed = models.JSONField(default=dict)
    # Whether they came from a marketplace, so that a request for tasks need not look.
    in_study = models.BooleanField(default=False, db_default=False)
    revoked = models.BooleanField(default=False)
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_member_per_user")]

    @property
    def anonymised(self) -> bool:
        return self.user.username.startswith(ANONYMOUS)
