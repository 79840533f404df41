"""The lead's queue of decisions."""

from django.http import HttpRequest

from frontend.pages.drawings import flagged_drawing
from frontend.pages.lead import Context, lead_page, page_of
from pipeline.flags import flagged
from pipeline.models import Project


@lead_page
def queue(request: HttpRequest, project: Project) -> Context:
    page = page_of(request, flagged(project), 20)
    return {"page": page, "tasks": [flagged_drawing(project, question) for question in page]}
