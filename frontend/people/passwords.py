"""New passwords, on a server that sends no mail."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.errors import InputError
from frontend.models import Attempt, FirstLead, Link, Reset, digest_of, new_secret
from frontend.people import accounts
from pipeline.models import Member

RESET_LIFE = timedelta(hours=24)


def _obstacle(lead: User, user: User) -> str:
    """Whoever holds a reset link holds the account, so it must open nothing that the lead lacks."""
    if (
        user.memberships.filter(role=Member.Role.LEAD).exists()
        or FirstLead.objects.filter(user=user).exists()
    ):
        return f"{user.username} is a lead."
    led = lead.memberships.filter(role=Member.Role.LEAD, active=True).values("project")
    if user.memberships.exclude(project__in=led).exists():
        return f"{user.username} also belongs to a project that you do not lead."
    return ""


def reset_path(lead: User, user: User) -> str:
    """Replaces any earlier link for that user."""
    if obstacle := _obstacle(lead, user):
        raise InputError(f"{obstacle} Whoever runs the server can use `crowdmask reset-password`.")
    secret = new_secret()
    Reset.objects.update_or_create(
        user=user,
        defaults={"made_by": lead, "digest": digest_of(secret), "expires_at": timezone.now() + RESET_LIFE},
    )
    return reverse("reset", args=[secret])


def user_to_reset(secret: str) -> User | None:
    """Either side's projects may have changed since the link was made."""
    reset = Reset.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    return reset.user if reset and not _obstacle(reset.made_by, reset.user) else None


@transaction.atomic
def redeem(secret: str, user: User, password: str) -> None:
    accounts.lock(user)
    if user_to_reset(secret) != user:
        raise InputError("This link has just been used.")
    reset_password(user, password)


@transaction.atomic
def reset_password(user: User, password: str) -> None:
    """Also ends every other way into the account."""
    change_password(user, password)
    user.tokens.all().delete()
    Link.objects.filter(user=user).delete()
    Attempt.objects.filter(name__iexact=user.username).delete()


def change_password(user: User, password: str) -> None:
    """Sessions are tied to the password, and end with it."""
    user.set_password(password)
    user.save(update_fields=["password"])
    Reset.objects.filter(user=user).delete()
