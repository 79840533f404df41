from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.export import FORMATS, SPLITS, formats_for
from frontend.api.releases import downloads
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from frontend.pages.workflows import own_format_first
from pipeline import releases as published
from pipeline.models import Job, Project
from pipeline.releases.datasheet import losses

BUILDS_SHOWN = 10


@lead_page
def releases(request: HttpRequest, project: Project) -> Context:
    builds = published.unfinished(project)[:BUILDS_SHOWN]
    page = page_by_number(request, published.summaries(project), 20)
    offered = own_format_first(project.workflow, formats_for(project))
    return {
        "has_images": project.sheets.exists(),
        "formats": [(name, FORMATS[name].title, FORMATS[name].summary) for name in offered],
        "shares": published.usual_shares(project),
        "builds": builds,
        "busy": any(job.state != Job.State.FAILED for job in builds),
        "page": page,
        "releases": [(each, sum(each.splits.values())) for each in page],
    }


@lead_page
def release(request: HttpRequest, project: Project, number: int) -> Context:
    release = get_object_or_404(project.releases, number=number)
    archives = downloads(release)
    formats = [
        {
            "title": FORMATS[name].title,
            "manifest": release.manifests[name],
            "splits": [(split, release.manifests[name]["splits"][split]["images"]) for split in SPLITS],
            "losses": list(losses(release.manifests[name])),
            "archives": [each for each in archives if each["format"] == name],
        }
        for name in own_format_first(project.workflow, release.formats)
    ]
    return {"release": release, "formats": formats}
