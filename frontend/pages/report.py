from django.http import HttpRequest

from frontend.pages.lead import Context, lead_page
from pipeline import report as reports
from pipeline.models import Project


@lead_page
def report(request: HttpRequest, project: Project) -> Context:
    # In this order, so that a job that ends between the two is not missed.
    job, kept = reports.unfinished(project), reports.latest(project)
    if kept and kept.report.images:
        return {"job": job, **kept._asdict(), "sections": reports.sections_of(kept.report)}
    return {"job": job or (reports.start(project) if project.sheets.exists() else None)}
