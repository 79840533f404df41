"""A lead's page for sending masks on to amodal completion."""

from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest

from annotation.models import Sheet
from frontend.api.amodal import MOST_SENT
from frontend.pages.lead import Context, lead_page
from pipeline import amodal
from pipeline.models import Project


@lead_page
def completion(request: HttpRequest, project: Project) -> Context:
    if project.workflow != "lvis":
        raise Http404
    ready = amodal.completable(project).count()
    sent = project.sheets.filter(id__in=project.questions.filter(stage="scene").values("sheet"))
    return {"ready": ready, "most": min(ready, MOST_SENT), "scenes": _scene_counts(sent)}


def _scene_counts(sheets: QuerySet[Sheet]) -> dict[str, int]:
    finished = Q(status=Sheet.Status.FINISHED)
    return sheets.aggregate(
        ordered=Count("id"),
        accepted=Count("id", filter=Q(layered=True)),
        waiting=Count("id", filter=~finished & Q(layered=False)),
        given_up=Count("id", filter=finished & Q(layered=False)),
    )
