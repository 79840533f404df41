"""The list of projects, and a project's front page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.access import is_lead, lead_of, membership, memberships, user_of
from frontend.pages.dashboard import overview
from frontend.pages.home import worker_home
from frontend.pages.rules import rule_sets
from frontend.pages.workflows import WORKFLOWS
from pipeline.models import Member
from pipeline.rules import rules_for_crew


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    members = memberships(request).order_by("-project")
    may_create = is_lead(user_of(request))
    if len(members) == 1 and not may_create:
        return redirect("project", members[0].project_id)
    return render(request, "projects.html", {"members": members, "may_create": may_create})


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    lead_of(request)
    choices = rule_sets()
    picks = [rules_for_crew(people) for people in range(1, choices[-1]["crew"] + 1)]
    return render(
        request, "lead/new_project.html", {"workflows": WORKFLOWS, "rule_sets": choices, "picks": picks}
    )


@login_required
def project(request: HttpRequest, project_id: int) -> HttpResponse:
    member = membership(request, project_id)
    if member.role != Member.Role.LEAD:
        return worker_home(request, member)
    return render(request, "lead/overview.html", overview(member.project))
