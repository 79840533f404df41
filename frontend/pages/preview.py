"""Each stage's screen, as a worker would see it."""

from django.http import HttpRequest
from django.views.decorators.csrf import ensure_csrf_cookie

from frontend.pages.lead import Context, lead_page
from pipeline.engine.preview import photos_of, real_questions
from pipeline.models import Project
from pipeline.stages import stages_of


@ensure_csrf_cookie
@lead_page
def preview(request: HttpRequest, project: Project) -> Context:
    stages = stages_of(project)
    stage = next((each for each in stages if each.name == request.GET.get("stage")), stages[0])
    real = bool(real_questions(project, stage.name))
    return {"stages": stages, "stage": stage, "real": real, "ready": real or bool(photos_of(project))}
