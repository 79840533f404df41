"""Every project is loaded through its user's membership. To an outsider it does not exist."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from frontend.models import FirstLead
from pipeline.models import Assignment, Member, Project


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def memberships(request: HttpRequest) -> QuerySet[Member]:
    return Member.objects.filter(user=user_of(request), active=True).select_related("project")


def membership(request: HttpRequest, project_id: int) -> Member:
    return get_object_or_404(memberships(request), project=project_id)


def led_project(request: HttpRequest, project_id: int) -> Project:
    member = membership(request, project_id)
    if member.role != Member.Role.LEAD:
        raise PermissionDenied("Only the project's lead can do this.")
    return member.project


def own_assignments(request: HttpRequest) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member__user=user_of(request), member__active=True)


def is_lead(user: User) -> bool:
    """Leads may create projects and tokens. Invited workers may not."""
    return (
        FirstLead.objects.filter(user=user).exists()
        or user.memberships.filter(role=Member.Role.LEAD, active=True).exists()
    )


def lead_of(request: HttpRequest) -> User:
    user = user_of(request)
    if not is_lead(user):
        raise PermissionDenied("Only leads can do this.")
    return user
