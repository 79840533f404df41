"""A lead's pages on gold, and on each worker's standing."""

from django.db.models import Count
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import path

from frontend.api.gold import doubtful_gold, gold_images, summary_of, unretired_gold
from frontend.api.people import members_of
from frontend.pages.drawings import category_names, drawing
from frontend.pages.lead import Context, lead_page, page_of
from frontend.pages.precision import audit_sample
from frontend.pages.queue import queue
from pipeline import transfers
from pipeline.gold import sources
from pipeline.models import Job, Member, Project
from pipeline.quality import revocation
from pipeline.quality.standings import failed_gold, standings_of

DOUBTS_SHOWN = 6
JOBS_SHOWN = 3


@lead_page
def gold(request: HttpRequest, project: Project) -> Context:
    page = page_of(request, gold_images(project).order_by("-id"), 30)
    shown = unretired_gold(project).filter(question__sheet__image__in=list(page))
    counts = dict(shown.values_list("question__sheet__image").annotate(Count("pk")))
    jobs = project.jobs.filter(kind__in=[transfers.GOLD_UPLOAD, sources.PROMOTE]).order_by("-created_at")
    names = category_names(project)
    return {
        "summary": summary_of(project),
        "doubts": [drawing(each, names) for each in doubtful_gold(project)[:DOUBTS_SHOWN]],
        "page": page,
        "images": [(image, counts.get(image.pk, 0)) for image in page],
        "jobs": jobs[:JOBS_SHOWN],
        "busy": jobs.exclude(state__in=transfers.ENDED).exists(),
        "usual": sources.USUAL_IMAGES,
        "most": sources.MOST_IMAGES,
    }


@lead_page
def worker(request: HttpRequest, project: Project, member_id: int) -> Context:
    member = get_object_or_404(members_of(project).prefetch_related("standings"), pk=member_id)
    standings = standings_of(member)
    # The stage that the lead most likely came to see.
    likeliest = max(
        standings, key=lambda each: (bool(each.pause_reason), each.gold_answers - each.gold_right)
    )
    chosen = next((each for each in standings if each.stage == request.GET.get("stage")), likeliest)
    page = page_of(request, failed_gold(member, chosen.stage), 12)
    names = category_names(project)
    return {
        "member": member,
        "standings": standings,
        "chosen": chosen,
        # A pause at one stage can bar another, and is lifted where it began.
        "liftable": any(each.stage == chosen.stage and each.pause_reason for each in member.standings.all()),
        "page": page,
        "failures": [drawing(answer.question.gold, names, answer.content) for answer in page],
    }


@lead_page
def revoke(request: HttpRequest, project: Project, member_id: int) -> Context:
    member = get_object_or_404(members_of(project), pk=member_id, role=Member.Role.WORKER)
    jobs = project.jobs.filter(kind=revocation.REVOKE, arguments__member=member.pk)
    job = jobs.order_by("created_at").last()
    if job is None or job.state == Job.State.FAILED:
        return {"member": member, "job": job, "effect": revocation.preview(member), "asking": True}
    return {"member": member, "job": job, "effect": job.result}


urlpatterns = [
    path("queue/", queue, name="queue"),
    path("audit/", audit_sample, name="audit-sample"),
]
