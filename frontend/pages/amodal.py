"""A lead's page for sending masks on to amodal completion."""

from django.http import Http404, HttpRequest

from frontend.api.amodal import MOST_SENT
from frontend.pages.lead import Context, lead_page
from pipeline import amodal
from pipeline.background import figures
from pipeline.models import Project


@lead_page
def completion(request: HttpRequest, project: Project) -> Context:
    if project.workflow != "lvis":
        raise Http404
    ready = figures.latest(project, amodal.count_completable)
    scenes = figures.latest(project, amodal.count_scenes)
    if not (ready and scenes):
        return {"counting": True}
    return {"ready": ready.value, "most": min(ready.value, MOST_SENT), "scenes": scenes.value}
