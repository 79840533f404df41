"""A lead's pages within a project. They only read: their forms post to the API."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.export import FORMATS, formats_for
from frontend.access import led_project
from frontend.api.people import members_of
from frontend.pages.accounts import invitations_context
from frontend.pages.workflows import WORKFLOWS
from pipeline.files import transfers
from pipeline.models import Project
from pipeline.pay.ledger import post_answers
from pipeline.quality.standings import acceptance_of, standings_of
from pipeline.stages import stages_of

Context = dict[str, Any]


def lead_page(context_of: Callable[..., Context]) -> Callable[..., HttpResponse]:
    """Make a view, for the project's leads only, that renders the template named after the function."""

    @login_required
    @wraps(context_of)
    def view(request: HttpRequest, project_id: int, **ids: int) -> HttpResponse:
        project = led_project(request, project_id)
        context = {"project": project, "leads": True, **context_of(request, project, **ids)}
        return render(request, f"lead/{context_of.__name__}.html", context)

    return view


def page_of(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


@lead_page
def people(request: HttpRequest, project: Project) -> Context:
    members = members_of(project).order_by("-active", "role", "id")
    page = page_of(request, members.values_list("id", flat=True), 25)
    shown = members.filter(id__in=list(page))
    post_answers(project, shown)
    rows = []
    for member in shown.select_related("account").prefetch_related("standings"):
        standings = standings_of(member)
        hours = member.account.seconds / 3600 if hasattr(member, "account") else 0
        rows.append((member, standings, hours, acceptance_of(standings)))
    return {
        "page": page,
        "members": rows,
        "stages": stages_of(project),
        **invitations_context(request, project),
    }


@lead_page
def export(request: HttpRequest, project: Project) -> Context:
    jobs = transfers.exports(project)[: transfers.EXPORTS_KEPT]
    usual = WORKFLOWS[project.workflow].format
    offered = dict.fromkeys([usual, *formats_for(project)])
    return {
        "formats": [(name, FORMATS[name].title, FORMATS[name].summary) for name in offered],
        "jobs": [(job, FORMATS[job.arguments["format"]].title) for job in jobs],
        "busy": any(job.state not in transfers.ENDED for job in jobs),
        "kept": transfers.EXPORTS_KEPT,
    }
