"""Uploads that no job will ever read, since their request died between storing them and making the job."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from pipeline.models import Job

UPLOADS = "uploads"
# Far longer than a request takes from storing a file to committing its job.
GRACE = timedelta(days=1)


def delete_orphans() -> None:
    """Of any project, since an orphan does not say whose it was."""
    try:
        _, names = default_storage.listdir(UPLOADS)
    except FileNotFoundError:
        return
    orphans = {f"{UPLOADS}/{name}" for name in names}
    if not orphans:
        return
    # In one statement, as files can pass from one job to another.
    for files in Job.objects.filter(arguments__has_key="files").values_list("arguments__files", flat=True):
        orphans.difference_update(each["file"] for each in files)
    for name in orphans:
        # Another project's clean-up may have come first.
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < timezone.now() - GRACE:
                default_storage.delete(name)
