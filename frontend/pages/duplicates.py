from django.http import HttpRequest

from annotation.duplicates import groups
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from pipeline import screening
from pipeline.models import Project

COPIES_SHOWN = 24


@lead_page
def duplicates(request: HttpRequest, project: Project) -> Context:
    left_out = screening.left_out(project)
    context = {
        "job": screening.under_way(project).order_by("created_at").first(),
        "latest": project.jobs.filter(kind=screening.SCREEN, state__in=["done", "failed"])
        .order_by("created_at")
        .last(),
        "suggested": screening.count_suggested(project),
        "left_out": left_out.count(),
    }
    if "left-out" in request.GET:
        page = page_by_number(request, left_out.order_by("id").values_list("id", flat=True), COPIES_SHOWN)
        aside = groups.best_first(project.images.filter(id__in=list(page)))
        return context | {"page": page, "showing_left_out": True, "groups": [(aside, 0)] if aside else []}
    page = page_by_number(request, groups.group_ids(project), 12)
    copies = groups.copies_in(project, [row["group"] for row in page]).values()
    shown = [(images[:COPIES_SHOWN], len(images[COPIES_SHOWN:])) for images in copies]
    return context | {"page": page, "groups": shown}
