"""Deleting a project. It is hidden at once, and a job then removes its rows and files, a slice at a time."""

import time
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import ForeignObjectRel, QuerySet
from django.utils import timezone

from annotation.models import Dataset, Sheet
from pipeline.background import jobs
from pipeline.database.tables import Table, parents_first
from pipeline.files import holdings
from pipeline.models import Job, Project
from pipeline.models.crew import DELETED
from pipeline.models.studies import new_link_code

ERASE = "erase"
BATCH = 500
# Other projects' jobs get their turn between slices.
SLICE_SECONDS = 5.0


@transaction.atomic
def begin(project: Project) -> None:
    """Shut everybody out, and free the name."""
    project.members.update(active=False)
    for study in project.studies.values_list("pk", flat=True):
        project.studies.filter(pk=study).update(open=False, link_code=new_link_code())
    Dataset.objects.filter(pk=project.pk).update(name=f"{DELETED}{project.pk}")
    _cancel_jobs(project)
    jobs.schedule(project, ERASE)


def _cancel_jobs(project: Project) -> bool:
    """Returns whether any is still running, and so may yet store a file."""
    unfinished = project.jobs.filter(state__in=Job.UNDER_WAY).exclude(kind=ERASE)
    unfinished.exclude(state=Job.State.RUNNING, run_after__gt=timezone.now()).update(state=Job.State.FAILED)
    return unfinished.exists()


@jobs.handles(ERASE, routine=True)
def _erase(job: Job) -> dict[str, Any]:
    project = job.project
    if _cancel_jobs(project):
        Job.objects.create(project=project, kind=ERASE, run_after=timezone.now() + timedelta(seconds=2))
        return {}
    until = time.monotonic() + SLICE_SECONDS
    for _ in _steps(project):
        if time.monotonic() > until:
            jobs.schedule(project, ERASE)
            break
    return {}


def _steps(project: Project) -> Iterator[None]:
    """Each step stands by itself, so a run that is cut short is simply begun again."""
    # Nearly everything hangs from a sheet, and is found by an index from there.
    yield from _purge(Sheet.objects.filter(replica__dataset=project.pk))
    for relation in _dependants(Project):
        if relation.related_model not in (Job, project.members.model):
            yield from _purge(_referring(relation, [project.pk]))
    for member in project.members.select_related("user"):
        with transaction.atomic():
            list(_purge(project.members.filter(pk=member.pk)))
            # Such an account was made for this project alone.
            if member.in_study or member.anonymised:
                User.objects.filter(pk=member.user_id, memberships=None).delete()
        yield
    for name in holdings.everything(project):
        # A file that has gone is no step, or a slice might never get past those.
        there = default_storage.exists(name)
        default_storage.delete(name)
        if there:
            yield
    project.delete()


def _purge(rows: QuerySet[Any]) -> Iterator[None]:
    """Django's own cascade would hold every row in memory, and in one transaction."""
    table: Table = rows.model
    while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        for relation in _dependants(table):
            if relation.on_delete is models.SET_NULL:
                _referring(relation, ids).update(**{relation.field.name: None})
            elif relation.on_delete is models.CASCADE:
                yield from _purge(_referring(relation, ids))
        table._base_manager.filter(pk__in=ids)._raw_delete(rows.db)
        yield


def _referring(relation: ForeignObjectRel, ids: list[Any]) -> QuerySet[Any]:
    return relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": ids})


@cache
def _dependants(table: Table) -> list[ForeignObjectRel]:
    """What refers to a table, in an order in which it can be deleted."""
    order = parents_first(apps.get_models(include_auto_created=True))
    fields = table._meta.get_fields(include_hidden=True)
    relations = [field for field in fields if isinstance(field, ForeignObjectRel)]
    return sorted(relations, key=lambda relation: -order.index(relation.field.model))
