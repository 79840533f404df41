"""Retiring categories, and bringing them back with all their work."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.errors import InputError
from annotation.models import Category, Sheet, lock_dataset
from pipeline.background import jobs
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.redeciding import redecide
from pipeline.engine.settling import post, refresh_sheets
from pipeline.engine.starting import start
from pipeline.engine.suspending import BEFORE_RETIRED, reinstate, suspended
from pipeline.gold import pool
from pipeline.models import Gold, Project, Question, Retirement
from pipeline.sampling import sample_soon, spotted_there
from pipeline.screening import suspend_left_out
from pipeline.stages import HOLDING_STAGES
from pipeline.stages.pairs import advance
from pipeline.stages.spot import searched_before

SWEEP = "withdraw_retired"


@transaction.atomic
def retire(project: Project, categories: QuerySet[Category]) -> int:
    """Ask nobody about these any more. Returns how many were still in use."""
    if "spot" not in project.stage_names:
        raise InputError("Only a project of the lvis workflow can retire categories.")
    lock_dataset(project.pk)
    in_use = set(project.vocabulary.values_list("id", flat=True))
    ids = in_use.intersection(categories.values_list("id", flat=True))
    if ids and ids == in_use:
        raise InputError("That would leave workers no category to look for.")
    for batch in in_batches(ids):
        Category.objects.filter(id__in=batch).update(retired=True)
    Retirement.objects.bulk_create([Retirement(category_id=id) for id in ids], batch_size=300)
    _retire_gold(project)
    # Set ahead of the stored count, whose row is locked last, as workers' requests lock it.
    project.vocabulary_changes += 1
    withdraw_retired(project)
    project.note_vocabulary_change()
    jobs.schedule(project, SWEEP)
    return len(ids)


def withdraw_retired(project: Project) -> None:
    asked = project.questions.filter(state__in=Question.UNSETTLED, category__retired=True)
    for for_leads in (False, True):
        for batch in in_batches(asked.filter(for_leads=for_leads).values_list("sheet", flat=True)):
            with transaction.atomic():
                lock_sheets(batch)
                refresh_sheets(project.as_author() if for_leads else project, batch)


@transaction.atomic
def restore(project: Project, category: Category) -> None:
    """Work on it goes on from where it stopped. It is unknown in the images that were spotted meanwhile."""
    lock_dataset(project.pk)
    retirement = Retirement.objects.filter(category=category, category__dataset=project).first()
    if retirement is None:
        return
    project.categories.filter(id=category.id).update(retired=False)
    held = suspended(project.questions.filter(category=category), BEFORE_RETIRED)
    held_on, missed = set(held.values_list("sheet", flat=True)), _searched_without(project, retirement)
    for batch in in_batches(held_on | missed):
        lock_sheets(batch)
        Sheet.objects.filter(id__in=missed.intersection(batch), searched_through__gte=category.number).update(
            searched_through=category.number - 1
        )
        _resume(project, held, held_on.intersection(batch))
    retirement.delete()
    _restore_gold(project, retirement)
    project.note_vocabulary_change()
    sample_soon(project)


def _searched_without(project: Project, retirement: Retirement) -> set[int]:
    """The sheets whose search or import should have covered the category, but ended after it was retired."""
    runs = project.questions.filter(
        Q(settled_at__gte=retirement.since) | Q(settled_at=None), stage="spot", gold=None
    ).exclude(state=Question.State.WITHDRAWN, decision__isnull=True)
    number = retirement.category.number
    spotted = {run.sheet_id for run in runs.only("sheet", "key").iterator() if searched_before(run) < number}
    imported = project.sheets.filter(passed_over_retired_at__gte=retirement.since)
    return spotted.union(imported.values_list("id", flat=True))


def _resume(project: Project, held: QuerySet[Question], sheet_ids: Collection[int]) -> None:
    held = held.filter(sheet__in=sheet_ids)
    pair_ids = set(held.values_list("pair", flat=True))
    held.filter(spotted_there(), stage="negative").update(decision=None)
    reinstate(held, BEFORE_RETIRED)
    # Rules may have changed meanwhile, and answers may have been revoked.
    post(project, advance(project, pair_ids))
    questions = project.questions.filter(sheet__in=sheet_ids)
    redecide(project, questions)
    busy = questions.filter(stage__in=HOLDING_STAGES, state__in=Question.UNSETTLED)
    if queued := list(project.sheets.filter(id__in=busy.values("sheet"), status=Sheet.Status.WAITING)):
        start(project, queued)
    refresh_sheets(project, sheet_ids)
    suspend_left_out(sheet_ids)


def _retire_gold(project: Project) -> None:
    """Withdraw the gold that names a retired category, and note it for when that comes back."""
    named = _gold_by_category(project.gold.exclude(state=Gold.State.RETIRED))
    active = set(project.gold.filter(state=Gold.State.ACTIVE).values_list("pk", flat=True))
    retirements = [
        each for each in Retirement.objects.filter(category__dataset=project) if each.category_id in named
    ]
    for each in retirements:
        each.gold += active.intersection(named[each.category_id])
    Retirement.objects.bulk_update(retirements, ["gold"], batch_size=200)
    for batch in in_batches([id for each in retirements for id in named[each.category_id]]):
        pool.retire(project, Gold.objects.filter(pk__in=batch))


def _restore_gold(project: Project, retirement: Retirement) -> None:
    # An image that has no gold left from that time may have been withdrawn by the lead, or made gold anew.
    kept = project.gold.filter(
        question__sheet=OuterRef("question__sheet"), question__opened_at__lt=retirement.since
    ).exclude(state=Gold.State.RETIRED)
    for batch in in_batches(retirement.gold):
        project.gold.filter(Exists(kept), pk__in=batch).update(state=Gold.State.ACTIVE)
    _retire_gold(project)
    pool.retire_smaller_than(project, project.smallest_object)
    pool.list_stages(project)


def _gold_by_category(gold: QuerySet[Gold]) -> dict[int, list[int]]:
    named = defaultdict(list)
    for id, category_id, *content in gold.values_list("pk", "question__category", "view", "solution"):
        for each in {category_id, *_categories_in(content)}:
            named[each].append(id)
    return named


def _categories_in(content: Any) -> Iterator[int]:
    if isinstance(content, dict):
        if "category" in content:
            yield content["category"]
        content = list(content.values())
    if isinstance(content, list):
        for part in content:
            yield from _categories_in(part)
