"""Deleting the files that no job needs any more."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from pipeline.background.jobs import RETRY_AFTER, handles
from pipeline.files.orphans import delete_orphans
from pipeline.files.transfers.exporting import EXPORTS_KEPT, archive_name, exports
from pipeline.files.transfers.importing import checks
from pipeline.files.transfers.staging import CLEAN_UP
from pipeline.models import Job

CHECKS_KEPT = 3


@handles(CLEAN_UP, routine=True)
def _clean_up(cleaning: Job) -> dict[str, Any]:
    """Delete the files of ended jobs, and come back for the rest. The latest checks and exports stay."""
    project = cleaning.project
    holding = project.jobs.filter(arguments__has_key="files")
    # Looked for first, so that a job that ends meanwhile is not missed.
    if holding.filter(attempts__gt=0).exclude(state__in=Job.ENDED).exists():
        Job.objects.create(project=project, kind=CLEAN_UP, run_after=timezone.now() + RETRY_AFTER)
    ended = holding.filter(state__in=Job.ENDED)
    for id in list(ended.values_list("pk", flat=True)):
        with transaction.atomic():
            # Under a lock, since an import may be taking over a check's files.
            job = ended.filter(pk=id).select_for_update().first()
            if job is None or job in checks(project).filter(state=Job.State.DONE)[:CHECKS_KEPT]:
                continue
            for upload in job.arguments.pop("files"):
                default_storage.delete(upload["file"])
            job.save(update_fields=["arguments"])
    for job in exports(project)[EXPORTS_KEPT:]:
        if job.state in Job.ENDED:
            default_storage.delete(archive_name(job))
            job.delete()
    # Not after each batch of a long upload, whose waiting files would be listed every time.
    if not holding.exclude(state__in=Job.ENDED).exists():
        delete_orphans()
    return {}
