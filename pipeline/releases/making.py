"""Making a release, as a job. It takes its number only as it ends, so a failed one leaves no gap."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from annotation.errors import InputError
from annotation.export import FORMATS, SPLITS, formats_for
from annotation.export.writing import format_named
from annotation.models import lock_dataset
from pipeline.background import jobs
from pipeline.background.reporting import reporter
from pipeline.background.scratch import scratch_folder
from pipeline.models import Job, Placement, Project, Release
from pipeline.releases.building import NO_IMAGES, build, folder_of
from pipeline.releases.reading import finished
from pipeline.releases.splits import DEFAULT_SHARES, check_shares

RELEASE = "release"


def start(
    project: Project,
    *,
    formats: Sequence[str] | None = None,
    shares: Mapping[str, int] | None = None,
    screen: bool = True,
) -> Job:
    """By default, in every format that suits the project, and with the shares of its last release."""
    formats = formats_for(project) if formats is None else formats
    shares = usual_shares(project) if shares is None else shares
    if not formats:
        raise InputError("Choose at least one format.")
    for name in formats:
        format_named(name)
    check_shares(shares)
    if not project.sheets.exists():
        raise InputError(NO_IMAGES)
    in_order = [name for name in FORMATS if name in formats]
    return jobs.schedule(project, RELEASE, formats=in_order, shares=dict(shares), screen=screen)


def usual_shares(project: Project) -> dict[str, int]:
    shares = finished(project).values_list("shares", flat=True).first() or DEFAULT_SHARES
    return {split: shares[split] for split in SPLITS}


def unfinished(project: Project) -> QuerySet[Job]:
    """Builds that are under way, and those that have failed since the last release was asked for."""
    builds = project.jobs.filter(kind=RELEASE).order_by("-created_at")
    last = builds.filter(state=Job.State.DONE).first()
    left = builds.exclude(state=Job.State.DONE)
    return left.exclude(state=Job.State.FAILED, created_at__lt=last.created_at) if last else left


@jobs.handles(RELEASE)
def _make(job: Job) -> dict[str, Any]:
    # A build that another overtakes starts again, since its number, splits and changes follow from that one.
    while not (release := job.project.releases.filter(job=job.pk).first()):
        _publish(*_build(job))
    kept = {release.ledger, *(each[part] for each in release.archives for part in ("shell", "gaps"))}
    _clear(job, kept)
    for failed in job.project.jobs.filter(kind=RELEASE, state=Job.State.FAILED):
        if not job.project.releases.filter(job=failed.pk).exists():
            _clear(failed, set())
    return {"number": release.number}


def _build(job: Job) -> tuple[Release, dict[int, str]]:
    # Another run of this job may still be alive, so each run stores under names of its own.
    prefix = f"{folder_of(job)}/{uuid.uuid4().hex[:12]}"
    try:
        with scratch_folder() as scratch:
            return build(job, finished(job.project).first(), scratch, prefix, reporter(job))
    except OSError:
        # What it has stored would keep a full disk full.
        _clear(job, set(), prefix)
        raise


@transaction.atomic
def _publish(release: Release, splits: dict[int, str]) -> None:
    lock_dataset(release.project_id)
    others = release.project.releases
    if others.filter(number=release.number).exists() or others.filter(job=release.job).exists():
        return
    release.save()
    Placement.objects.bulk_create(
        (Placement(image_id=id, split=split) for id, split in splits.items()),
        batch_size=5000,
        update_conflicts=True,
        update_fields=["split"],
        unique_fields=["image"],
    )


def _clear(job: Job, kept: set[str], prefix: str = "") -> None:
    """Delete what killed, failed and overtaken runs of a job have stored."""
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder_of(job))[1]:
            if (path := f"{folder_of(job)}/{name}") not in kept and path.startswith(prefix):
                default_storage.delete(path)
