from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.scoring import Task
from annotation.scoring.tables import TITLES, details, headline, tables
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from pipeline.models import Job, Project
from pipeline.releases import finished
from pipeline.releases.scoring import scorings, tasks_of

RESULTS = "COCO results in JSON: image_id, category_id, score, and segmentation or bbox."
EXPECTS = {
    Task.LVIS: f"{RESULTS} Only verified categories count.",
    Task.COCO: RESULTS,
    Task.PANOPTIC: "One zip with a COCO panoptic JSON file and its PNGs.",
    Task.AMODAL: "Proposals in JSON: image_id, score and the whole segmentation.",
    Task.DEPTH: "Proposals in JSON, each with an order: 1 is nearest.",
    Task.SALIENCY: "One zip of 8-bit grey maps, each named like its photo.",
}


@lead_page
def scoring(request: HttpRequest, project: Project) -> Context:
    releases = list(finished(project).only("project", "number", "created_at", "formats", "splits"))
    tasks = dict.fromkeys(task for release in releases for task in tasks_of(release))
    page = page_by_number(request, scorings(project), 20)
    return {
        "releases": releases,
        "splits": [name for name in ("val", "test", "train") if any(r.splits.get(name) for r in releases)],
        "tasks": [(task, TITLES[task], EXPECTS[task]) for task in tasks],
        "page": page,
        "rows": [_row(job) for job in page],
        "busy": any(job.state not in Job.ENDED for job in page),
    }


@lead_page
def scores(request: HttpRequest, project: Project, job_id: UUID) -> Context:
    job = get_object_or_404(scorings(project), pk=job_id)
    context = _row(job) | {"busy": job.state not in Job.ENDED}
    if job.state != Job.State.DONE:
        return context
    task = Task(job.arguments["task"])
    return context | {"tables": tables(task, job.result), "details": details(task, job.result)}


def _row(job: Job) -> Context:
    task = Task(job.arguments["task"])
    done = job.state == Job.State.DONE
    return {"job": job, "title": TITLES[task], "headline": headline(task, job.result) if done else ""}
