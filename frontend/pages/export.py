"""Starting an export, and the latest ones."""

from django.http import HttpRequest

from annotation.export import FORMATS, formats_for
from frontend.pages.lead import Context, lead_page
from frontend.pages.workflows import WORKFLOWS
from pipeline.files import transfers
from pipeline.models import Job, Project


@lead_page
def export(request: HttpRequest, project: Project) -> Context:
    jobs = transfers.exports(project)[: transfers.EXPORTS_KEPT]
    usual = WORKFLOWS[project.workflow].format
    offered = dict.fromkeys([usual, *formats_for(project)])
    return {
        "formats": [(name, FORMATS[name].title, FORMATS[name].summary) for name in offered],
        "jobs": [(job, FORMATS[job.arguments["format"]].title) for job in jobs],
        "busy": any(job.state not in Job.ENDED for job in jobs),
        "kept": transfers.EXPORTS_KEPT,
    }
