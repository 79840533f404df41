"""The gold pool, the ways to add to it, and the gold that is in doubt."""

from django.db.models import Count
from django.http import HttpRequest

from frontend.api.gold import GoldSummary, gold_sheets, summary_of
from frontend.pages.drawings import category_names, drawing
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key
from pipeline.background import figures
from pipeline.files import transfers
from pipeline.gold import sources
from pipeline.models import Gold, Job, Project
from pipeline.oversight.queue import MOST_COUNTED, doubtful_gold

SMALL_POOL = 10_000
DOUBTS_SHOWN = 6
JOBS_SHOWN = 3


@lead_page
def gold(request: HttpRequest, project: Project) -> Context:
    page = page_by_key(
        request, gold_sheets(project).select_related("image"), 30, key="image_id", newest_first=True
    )
    shown = Gold.objects.filter(question__sheet__in=list(page)).exclude(state=Gold.State.RETIRED)
    counts = dict(shown.values_list("question__sheet").annotate(Count("pk")))
    summary = _summary(project)
    jobs = project.jobs.filter(kind__in=[transfers.GOLD_UPLOAD, sources.PROMOTE]).order_by("-created_at")
    names = category_names(project)
    return {
        "summary": summary,
        "doubtful": doubtful_gold(project)[:MOST_COUNTED].count(),
        "authoring_left": sources.authoring_left(project),
        "doubts": [drawing(each, names) for each in doubtful_gold(project)[:DOUBTS_SHOWN]],
        "page": page,
        "images": [(sheet.image, counts.get(sheet.pk, 0)) for sheet in page],
        "jobs": jobs[:JOBS_SHOWN],
        "busy": summary is None or jobs.exclude(state__in=Job.ENDED).exists(),
        # At most half, so that a small project has photos left for its workers.
        "to_author": project.waiting_sheets[: 2 * sources.USUAL_IMAGES].count() // 2 or 1,
        "usual": sources.USUAL_IMAGES,
        "most": sources.MOST_IMAGES,
    }


def _summary(project: Project) -> GoldSummary | None:
    if not project.gold.all()[SMALL_POOL:].exists():
        return summary_of(project)
    counted = figures.latest(project, summary_of)
    return counted.value if counted else None
