"""Changing the vocabulary of a running project without leaving a stale conclusion."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.errors import InputError
from annotation.models import Category, Sheet
from annotation.vocabulary import AddedTerms, Term, add_vocabulary
from pipeline.background import jobs
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.starting import start
from pipeline.gold.pool import retire
from pipeline.models import Job, Project
from pipeline.sampling import sample_soon
from pipeline.vocabulary import retiring
from pipeline.vocabulary.costs import Cost, spotting_cost
from pipeline.vocabulary.merging import merge_on


def add_terms(project: Project, terms: Iterable[Term]) -> AddedTerms:
    if project.workflow == "salient":
        raise InputError("A salient project has one category. Edit its definition to guide workers.")
    return add_vocabulary(project, terms)


def unsearched_images(project: Project) -> int:
    """How many images were spotted before the newest category was added."""
    return _unsearched(project).count()


def pass_cost(project: Project) -> Cost:
    return spotting_cost(project, unsearched_images(project))


def _unsearched(project: Project) -> QuerySet[Sheet]:
    if "spot" not in project.stage_names:
        return Sheet.objects.none()
    started = project.sheets.exclude(status=Sheet.Status.WAITING).exclude(image__file="")
    return started.filter(searched_through__lt=project.newest_category())


def order_pass(project: Project) -> int:
    """Have those images searched for the categories added since. Returns how many there are."""
    sheet_ids = list(_unsearched(project).values_list("id", flat=True))
    for batch in in_batches(sheet_ids):
        with transaction.atomic():
            lock_sheets(batch)
            sheets = project.sheets.filter(id__in=batch, searched_through__lt=project.vocabulary_size())
            # Finished images queue up like new ones, so that the bound on images in progress holds.
            sheets.filter(status=Sheet.Status.FINISHED).update(status=Sheet.Status.WAITING)
            start(project, list(sheets.exclude(status=Sheet.Status.WAITING)))
    return len(sheet_ids)


@transaction.atomic
def merge(project: Project, source: Category, target: Category) -> None:
    """Make `source` part of `target`. Masks and open tasks move over, and no work is lost."""
    both = [source.id, target.id]
    touched = Q(pairs__category__in=both) | Q(status=Sheet.Status.SPOTTING)
    sheet_ids = set(project.sheets.filter(touched).values_list("id", flat=True))
    # An imported negative has no question.
    sheet_ids |= set(project.sheets.filter(negatives__category__in=both).values_list("id", flat=True))
    sheet_ids |= set(
        project.questions.filter(category__in=both, sheet__replica=project.replica).values_list(
            "sheet", flat=True
        )
    )
    for batch in in_batches(sheet_ids):
        lock_sheets(batch)
    live = project.vocabulary.filter(id__in=both).order_by("id").select_for_update(no_key=True)
    if len(live) != 2:
        raise InputError("Choose two different categories that are neither retired nor merged away.")
    project.categories.filter(Q(id=source.id) | Q(merged_into=source)).update(merged_into=target)
    target.synonyms = list(dict.fromkeys([*target.synonyms, source.name, *source.synonyms]))
    # The wider category is at least as common as either part.
    target.frequency = max((each.frequency for each in live), key=["", "r", "c", "f"].index)
    target.save(update_fields=["synonyms", "frequency"])
    for batch in in_batches(sheet_ids):
        merge_on(project, batch, source, target)
    retire(
        project,
        project.gold.filter(
            Q(question__category__in=both)
            | Q(
                question__category=None,
                question__sheet__questions__category__in=both,
                question__sheet__questions__stage="verify",
            )
        ),
    )
    # The merged category has been searched for only where both were.
    half_searched = project.sheets.filter(searched_through__range=(target.number, source.number - 1))
    half_searched.update(searched_through=target.number - 1)
    sample_soon(project)
    jobs.schedule(project, "finish_merges")


@jobs.handles("finish_merges", routine=True)
def finish_merges(job: Job) -> dict[str, Any]:
    """Move what was spotted on a new image in the very moment of a merge."""
    for source in job.project.categories.exclude(merged_into=None).select_related("merged_into"):
        for batch in in_batches(source.pairs.values_list("sheet", flat=True)):
            with transaction.atomic():
                lock_sheets(batch)
                merge_on(job.project, batch, source, source.merged_into or source)
    return {}


@jobs.handles(retiring.SWEEP, routine=True)
def finish_retiring(job: Job) -> dict[str, Any]:
    """Withdraw what was asked in the very moment that its category was retired."""
    retiring.withdraw_retired(job.project)
    return {}
