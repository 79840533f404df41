"""The members with their standings, and the invite links."""

from django.http import HttpRequest

from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from frontend.people import accounts, invitations
from pipeline.models import Project
from pipeline.pay.ledger import post_answers
from pipeline.quality.standings import acceptance_of, standings_of
from pipeline.stages import stages_of


@lead_page
def people(request: HttpRequest, project: Project) -> Context:
    members = project.members.select_related("user").order_by("-active", "role", "id")
    page = page_by_number(request, members.values_list("id", flat=True), 25)
    shown = members.filter(id__in=list(page))
    post_answers(project, shown)
    rows = []
    for member in shown.select_related("account").prefetch_related("standings"):
        standings = standings_of(member)
        hours = member.account.seconds / 3600 if hasattr(member, "account") else 0
        rows.append((member, standings, hours, acceptance_of(standings)))
    usable = set(invitations.usable().filter(project=project))
    return {
        "page": page,
        "members": rows,
        "stages": stages_of(project),
        "invitations": [
            (each, accounts.invite_url(request, each) if each in usable else "")
            for each in project.invitations.order_by("-id")
        ],
        "only_local": accounts.is_only_local(request),
    }
