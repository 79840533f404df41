"""The sidebar, icons and percentages. A new page joins the sidebar with one line here."""

from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

from frontend.access import is_lead
from frontend.pages.workflows import WORKFLOWS
from pipeline.models import Project

register = template.Library()

# By heading: each link's route, label and icon. The first group goes under the project's name.
LEAD_LINKS = {
    "": (
        ("project", "Overview", "overview"),
        ("queue", "Queue", "flags"),
        ("explorer", "Explorer", "explorer"),
        ("settings", "Settings", "settings"),
    ),
    "Data": (
        ("images", "Images", "images"),
        ("vocabulary", "Vocabulary", "vocabulary"),
        ("import", "Import", "upload"),
        ("duplicates", "Duplicates", "duplicates"),
        ("completion", "Amodal completion", "layers"),
    ),
    "Crowd": (
        ("people", "People", "people"),
        ("gold", "Gold", "gold"),
        ("pay", "Pay", "pay"),
        ("marketplace", "Marketplaces", "marketplace"),
    ),
    "Results": (
        ("report", "Report", "report"),
        ("audit-sample", "Audit sample", "done"),
        ("agreement", "Agreement", "agreement"),
        ("releases", "Releases", "releases"),
        ("export", "Export", "export"),
        ("scoring", "Scoring", "scoring"),
    ),
}
# The pages that only one workflow has.
ONLY_IN = {"completion": "lvis"}
WORKER_LINKS = {"": (("project", "Your work", "work"),)}
SERVER_LINKS = (("projects", "All projects", "projects"),)
ACCOUNT_LINKS = (("password", "Password", "password"),)
SCRIPT_LINKS = (("tokens", "API tokens", "tokens"), ("reference", "API reference", "api"))


@register.inclusion_tag("parts/sidebar.html", takes_context=True)
def sidebar(context: template.Context) -> dict[str, Any]:
    request, project = context["request"], context.get("project")
    groups, general = [], list(SERVER_LINKS)
    if project:
        for title, routes in (LEAD_LINKS if context.get("leads") else WORKER_LINKS).items():
            own = [link for link in routes if ONLY_IN.get(link[0]) in (None, project.workflow)]
            groups.append((title or project.name, _links(own, project.pk)))
    # A project's own links fill a lead's sidebar.
    if not context.get("leads"):
        general += ACCOUNT_LINKS * request.user.has_usable_password() + SCRIPT_LINKS * is_lead(request.user)
    groups.append(("", _links(general)))
    # The log is reached from the explorer.
    path = request.path.replace("/log/", "/explorer/")
    above = [link for _, links in groups for link in links if path.startswith(link["url"])]
    max(above, key=lambda link: len(link["url"]))["current"] = True
    return {"groups": groups}


def _links(routes: list[tuple[str, str, str]], *args: int) -> list[dict[str, Any]]:
    return [{"url": reverse(route, args=args), "label": label, "icon": icon} for route, label, icon in routes]


@register.filter
def workflow_title(project: Project) -> str:
    return WORKFLOWS[project.workflow].title


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("console/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)
