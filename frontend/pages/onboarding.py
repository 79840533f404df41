"""Getting a project ready: its images, its rules, and a preview of its tasks."""

from django.http import HttpRequest
from django.urls import path
from django.views.decorators.csrf import ensure_csrf_cookie

from frontend.pages import rules
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key
from pipeline import planning
from pipeline.assist.client import status as model_status
from pipeline.engine.preview import photos_of, real_questions
from pipeline.files import transfers
from pipeline.models import Project
from pipeline.pay.rates import terms_of
from pipeline.simulation import crowds
from pipeline.stages import stages_of


@lead_page
def images(request: HttpRequest, project: Project) -> Context:
    sheets = project.sheets.select_related("image")
    page = page_by_key(request, sheets, 60, key="image_id", newest_first=True)
    return {
        "page": page,
        "images": [sheet.image for sheet in page],
        "count": planning.images_in(project),
        "uploading": transfers.unfinished_uploads(project).exists(),
    }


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


@ensure_csrf_cookie
@lead_page
def preview(request: HttpRequest, project: Project) -> Context:
    stages = stages_of(project)
    stage = next((each for each in stages if each.name == request.GET.get("stage")), stages[0])
    real = bool(real_questions(project, stage.name))
    return {"stages": stages, "stage": stage, "real": real, "ready": real or bool(photos_of(project))}


urlpatterns = [
    path("images/", images, name="images"),
    path("settings/", settings, name="settings"),
    path("preview/", preview, name="preview"),
]
