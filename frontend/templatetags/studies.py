from typing import Any

from django import template
from django.http import HttpRequest

from frontend.access import membership
from frontend.people import accounts, marketplace
from pipeline.marketplaces import studies
from pipeline.models import Project

register = template.Library()


@register.simple_tag
def own_part(request: HttpRequest, project: Project) -> dict[str, Any] | None:
    """None for anyone who did not come from a marketplace."""
    member = membership(request, project.pk)
    if not member.in_study:
        return None
    part = studies.current_part(member)
    path = marketplace.return_path(member.user)
    return {
        "part": part,
        "done": studies.progress(member, part),
        "return_link": "" if part.study.on_prolific else accounts.full_url(request, path),
    }
