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

# Each link's route, label and icon.
LEAD_LINKS = (
    ("project", "Overview", "overview"),
    ("images", "Images", "images"),
    ("import", "Import", "upload"),
    ("duplicates", "Duplicates", "duplicates"),
    ("vocabulary", "Vocabulary", "vocabulary"),
    ("gold", "Gold", "gold"),
    ("people", "People", "people"),
    ("flags", "Flagged tasks", "flags"),
    ("completion", "Amodal completion", "layers"),
    ("agreement", "Agreement", "agreement"),
    ("releases", "Releases", "releases"),
    ("scoring", "Scoring", "scoring"),
    ("export", "Export", "export"),
    ("settings", "Settings", "settings"),
)
# The pages that only one workflow has.
ONLY_IN = {"completion": "lvis", "agreement": "amodal"}
WORKER_LINKS = (("project", "Your work", "work"),)
SERVER_LINKS = (("projects", "All projects", "projects"),)
SCRIPT_LINKS = (("tokens", "API tokens", "tokens"), ("reference", "API reference", "api"))


@register.inclusion_tag("parts/sidebar.html", takes_context=True)
def sidebar(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    routes = SERVER_LINKS + (SCRIPT_LINKS if is_lead(request.user) else ())
    groups = [("General", _links(routes))]
    if project := context.get("project"):
        own = tuple(link for link in LEAD_LINKS if ONLY_IN.get(link[0]) in (None, project.workflow))
        groups.insert(0, (project.name, _links(own if context.get("leads") else WORKER_LINKS, project.pk)))
    above = [link for _, links in groups for link in links if request.path.startswith(link["url"])]
    max(above, key=lambda link: len(link["url"]))["current"] = True
    return {"groups": groups}


def _links(routes: tuple[tuple[str, str, str], ...], *args: int) -> list[dict[str, Any]]:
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
