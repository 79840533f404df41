"""The dataset's precision, from a lead's verdicts on a uniformly random sample of its masks."""

from datetime import datetime
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone
from msgspec import Struct

from annotation.errors import InputError
from annotation.models import Mask
from pipeline.background import jobs
from pipeline.models import Job, Project
from pipeline.models.appeals import AuditedMask, AuditSample
from pipeline.quality.estimates import wilson_interval

DRAW = "draw_audit_sample"
USUAL_SIZE, LARGEST = 200, 2000
Z_95 = 1.959964


class Precision(Struct):
    """The share of good masks among the `population` accepted at `drawn_at`, with its 95% Wilson interval."""

    precision: float
    low: float
    high: float
    good: int
    judged: int
    size: int
    population: int
    drawn_at: datetime


def latest(project: Project) -> Precision | None:
    """From the newest sample that is fully judged, or else from the newest that is begun."""
    begun = project.audit_samples.filter(masks__place=1, masks__good__isnull=False).order_by("-id")
    unfinished = AuditedMask.objects.filter(sample__project=project, good=None).values("sample")
    sample = begun.exclude(id__in=unfinished).first() or begun.first()
    return precision_of(sample) if sample else None


def precision_of(sample: AuditSample) -> Precision | None:
    counts = sample.masks.aggregate(judged=Count("good"), passed=Count("id", Q(good=True)))
    good, judged = counts["passed"], counts["judged"]
    if not (judged and sample.population and sample.drawn_at):
        return None
    low, high = wilson_interval(good / judged, judged, Z_95)
    return Precision(
        good / judged,
        max(low, 0),
        min(high, 1),
        good,
        judged,
        sample.size,
        sample.population,
        sample.drawn_at,
    )


def current(project: Project) -> AuditSample | None:
    return project.audit_samples.order_by("id").last()


@transaction.atomic
def begin(project: Project, size: int = USUAL_SIZE) -> Job:
    sample = project.audit_samples.create(size=size)
    return jobs.schedule(project, DRAW, sample=sample.pk)


@jobs.handles(DRAW)
def draw(job: Job) -> dict[str, Any]:
    project = job.project
    sample = project.audit_samples.get(pk=job.arguments["sample"])
    if sample.drawn_at is None:
        accepted = Mask.objects.filter(
            instance__pair__sheet__replica=project.replica,
            instance__pair__category__retired=False,
            status=Mask.Status.ACCEPTED,
            kind=Mask.Kind.AMODAL if project.workflow == "amodal" else Mask.Kind.VISIBLE,
        )
        ids = list(accepted.values_list("id", flat=True).iterator(10_000))
        _keep(sample, Random().sample(ids, min(sample.size, len(ids))), len(ids))
    return {"size": sample.size, "population": sample.population}


@transaction.atomic
def _keep(sample: AuditSample, ids: list[int], population: int) -> None:
    masks = Mask.objects.select_related("instance__pair__sheet", "instance__pair__category").in_bulk(ids)
    AuditedMask.objects.bulk_create(
        AuditedMask(
            sample=sample,
            place=place,
            mask=mask,
            image_id=mask.instance.pair.sheet.image_id,
            category=mask.instance.pair.category.name,
            segmentation=mask.segmentation,
        )
        for place, mask in enumerate((masks[id] for id in ids if id in masks), 1)
    )
    sample.size, sample.population, sample.drawn_at = len(masks), population, timezone.now()
    sample.save()


def judge(audited: AuditedMask, good: bool | None) -> None:
    """Give a verdict, or take the last one back.

    Masks are judged in their random order with none skipped, so those judged so far are a fair sample too.
    """
    others = audited.sample.masks
    if others.filter(place__lt=audited.place, good=None).exists():
        raise InputError("Judge the earlier masks first. Skipping hard ones would bias the figure.")
    if good is None and others.filter(place__gt=audited.place, good__isnull=False).exists():
        raise InputError("Only the last verdict can be taken back. An earlier one can be changed.")
    audited.good = good
    audited.save(update_fields=["good"])
