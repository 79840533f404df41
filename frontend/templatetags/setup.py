"""A new project's steps: as a card on its overview, and as a trail on each step's own page."""

from typing import Any

from django import template

from frontend.pages.setup import STEP_ROUTES, awaits_first_task, setup_steps

register = template.Library()


@register.inclusion_tag("parts/trail.html", takes_context=True)
def setup_trail(context: template.Context) -> dict[str, Any]:
    here = context["request"].resolver_match.url_name
    if here not in STEP_ROUTES:
        return {}
    project = context["project"]
    if not (steps := setup_steps(project)):
        return {"project": project, "ready": awaits_first_task(project)}
    routes = [step.route for step in steps]
    later = steps[routes.index(here) + 1 :] if here in routes else steps
    following = next((step for step in later if not step.done), None)
    return {"project": project, "steps": steps, "here": here, "following": following}
