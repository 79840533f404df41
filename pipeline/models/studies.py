"""Batches of work that are offered on a crowd marketplace, and who took them."""

import secrets

from django.db import models

from pipeline.database.sealing import seal, unseal
from pipeline.models.crew import Member, Project


def new_link_code() -> str:
    return secrets.token_urlsafe(16)


class Ending(models.TextChoices):
    FINISHED = "finished", "Finished"
    NO_WORK = "no_work", "Work ran out"
    SCREENED_OUT = "screened_out", "Screened out"
    DECLINED = "declined", "Declined consent"
    LEFT = "left", "Left for a later study"


CODED_ENDINGS = [ending.value for ending in Ending if ending != Ending.LEFT]


class Study(models.Model):
    class Kind(models.TextChoices):
        LOOKUP = "prolific_lookup", "Prolific, by look-up"
        SIGNED = "prolific_signed", "Prolific, by signed link"
        GENERIC = "generic", "Another marketplace"

    class Unit(models.TextChoices):
        MINUTES = "minutes", "active minutes"
        ANSWERS = "answers", "answers"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20, choices=Kind)
    link_code = models.CharField(max_length=64, unique=True, default=new_link_code)
    # A closed study takes nobody new.
    open = models.BooleanField(default=True)
    consent = models.TextField(max_length=20_000)
    amount = models.PositiveIntegerField(default=20)
    unit = models.CharField(max_length=10, choices=Unit, default=Unit.MINUTES)
    longest_wait_minutes = models.PositiveIntegerField(default=3)
    # What the marketplace itself pays, in millionths.
    base_reward = models.PositiveBigIntegerField(default=0)
    # By `Ending`.
    codes = models.JSONField(default=dict)

    # For another marketplace. `{code}` and `{id}` in the address are filled in.
    id_parameter = models.CharField(max_length=50, default="id")
    return_url = models.CharField(max_length=500, blank=True)

    prolific_study = models.CharField(max_length=24, blank=True)
    prolific_workspace = models.CharField(max_length=24, blank=True)
    sealed_token = models.TextField(blank=True)
    # When Prolific was last asked which submissions it pays, and why it did not say.
    checked_at = models.DateTimeField(null=True)
    check_problem = models.CharField(max_length=200, blank=True)

    @property
    def api_token(self) -> str:
        return unseal(self.sealed_token)

    @api_token.setter
    def api_token(self, token: str) -> None:
        self.sealed_token = seal(token)

    @property
    def on_prolific(self) -> bool:
        return self.kind != self.Kind.GENERIC


class Participation(models.Model):
    """One person's part in one study. A member who comes back for a later study has several."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participations", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="participations")
    participant_id = models.CharField(max_length=100, db_index=True)
    # The terms that they agreed to, which a later change to the study leaves alone.
    consent = models.TextField()
    consented_at = models.DateTimeField(auto_now_add=True)
    amount = models.PositiveIntegerField()
    unit = models.CharField(max_length=10, choices=Study.Unit)
    base_reward = models.PositiveBigIntegerField()
    # How much of that unit the member had done before.
    head_start = models.FloatField(default=0)
    waiting_since = models.DateTimeField(null=True)
    ending = models.CharField(max_length=20, choices=Ending, blank=True)
    ended_at = models.DateTimeField(null=True)
    # Whether the marketplace pays the base reward, once Prolific or a lead has said.
    gets_reward = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "participant_id"], name="one_part_per_study")]
