"""The list of projects, and a project's front page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.access import is_lead, lead_of, membership, memberships, user_of
from frontend.api.gold import doubtful_gold
from frontend.pages.home import worker_home
from frontend.pages.rules import rule_sets
from frontend.pages.workflows import WORKFLOWS
from pipeline.models import Member
from pipeline.progress import Progress, StageProgress, progress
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
    project = member.project
    if member.role != Member.Role.LEAD:
        return worker_home(request, member)
    now = progress(project)
    staffed = now.smallest_crew == 1 or now.crew >= now.smallest_crew or project.invitations.exists()
    has_gold = any(stage.gold for stage in now.stages)
    # Gold measures workers, so someone who works alone needs none.
    wants_gold = now.smallest_crew > 1
    context = {
        "project": project,
        "leads": True,
        "progress": now,
        "ready": now.ready,
        "staffed": staffed,
        "has_gold": has_gold,
        "wants_gold": wants_gold,
        "gold_is_next": wants_gold and not has_gold and not now.images_finished,
        "doubtful_gold": doubtful_gold(project).count(),
        "flagged": sum(stage.flagged for stage in now.stages),
        "stages": [(stage, _expected_questions(stage, now)) for stage in now.stages],
    }
    return render(request, "lead/overview.html", context)


def _expected_questions(stage: StageProgress, now: Progress) -> int:
    """Supposing that the images not yet started are like the others. Never 0, as it is a bar's length."""
    asked = stage.waiting + stage.leased + stage.flagged + stage.settled
    return max(1, asked * now.images // max(1, now.images - now.images_waiting))
