"""Joining a project by a link."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.errors import InputError
from frontend.models import Invitation
from frontend.people import accounts
from pipeline import projects
from pipeline.models import Member


def usable() -> QuerySet[Invitation]:
    return Invitation.objects.filter(
        Q(most_uses=None) | Q(uses__lt=F("most_uses")), Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    )


def sign_up(invitation: Invitation, name: str, password: str) -> User:
    hashed = make_password(password)
    with transaction.atomic():
        user = accounts.create_user(name, hashed)
        accept(invitation, user)
    return user


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Someone to whom the link gives nothing new does not use it up."""
    accounts.lock(user)
    member = user.memberships.filter(project=invitation.project).first()
    if member and not member.active:
        raise InputError("The lead has removed you from this project.")
    if member and member.role in (invitation.role, Member.Role.LEAD):
        return
    if user.memberships.filter(in_study=True).exists():
        raise InputError("This account belongs to a marketplace study. Sign out, and open the link again.")
    if not usable().filter(pk=invitation.pk).update(uses=F("uses") + 1):
        raise InputError("This link has just been used up. Ask the project's lead for another.")
    projects.join(invitation.project, user, invitation.role)


def withdraw_lead_links(former_lead: Member) -> None:
    """They could read these links, and so come back as a lead under another name."""
    former_lead.project.invitations.filter(role=Member.Role.LEAD).delete()
