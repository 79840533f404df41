"""The project's photos, and the uploader."""

from django.http import HttpRequest

from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key
from pipeline import planning
from pipeline.files import transfers
from pipeline.models import Project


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
