"""What lets people and scripts in."""

import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.db.models import Q

from pipeline.models import Member, Project


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def digest_of(secret: str) -> str:
    """Secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class FirstLead(models.Model):
    """Whoever set the server up. There is one row at most, however many people race for it."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_first_lead")]


class Link(models.Model):
    """A link printed on the server's terminal. It signs its user in or, with none, creates the first lead."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class Reset(models.Model):
    """A link with which someone chooses a new password, once."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Invitation(models.Model):
    """A link with which people join a project, until it is used up, expires or is withdrawn."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    # Kept readable, so that the lead can copy the link again.
    code = models.CharField(max_length=64, unique=True, default=new_secret)
    label = models.CharField(max_length=100, blank=True)
    role = models.CharField(max_length=10, choices=Member.Role, default=Member.Role.WORKER)
    uses = models.PositiveIntegerField(default=0)
    most_uses = models.PositiveIntegerField(null=True)
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Attempt(models.Model):
    """A recent try at getting in. Kept in the database, so that all web processes count together."""

    address = models.CharField(max_length=64)
    # Empty for a try at joining.
    name = models.CharField(max_length=150)
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)
