"""The rules and their cost, thresholds, and the model's status."""

from django.http import HttpRequest

from frontend.pages import rules
from frontend.pages.lead import Context, lead_page
from pipeline import planning
from pipeline.assist.client import status as model_status
from pipeline.models import Project
from pipeline.pay.rates import terms_of
from pipeline.simulation import crowds


@lead_page
def settings(request: HttpRequest, project: Project) -> Context:
    counted = planning.images_in(project)
    count = counted or planning.SUPPOSED_IMAGES
    return {
        "rule_sets": rules.costed_rule_sets(project, count),
        "images": count,
        "supposed": not counted,
        "typical": planning.TYPICAL[project.workflow],
        "seconds": {"outline": crowds.POLYGON_SECONDS, "vote": crowds.VOTE_SECONDS},
        "currency": terms_of(project).currency,
        "groups": rules.threshold_groups(project),
        "model": model_status(),
    }
