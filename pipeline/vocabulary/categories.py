"""Changing the vocabulary of a running project without leaving a stale conclusion."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.errors import InputError
from annotation.models import Category, Instance, Mask, Negative, Pair, Sheet
from annotation.vocabulary import AddedTerms, Term, add_vocabulary
from pipeline.background import jobs
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.settling import post, refresh_sheets
from pipeline.engine.starting import start
from pipeline.gold.pool import retire
from pipeline.models import Job, Project, Question
from pipeline.sampling import sample_soon
from pipeline.stages.masks import accept
from pipeline.stages.pairs import advance, load_work, retire_questions
from pipeline.vocabulary import retiring
from pipeline.vocabulary.costs import Cost, spotting_cost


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
        _merge_on(project, batch, source, target)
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
                _merge_on(job.project, batch, source, source.merged_into or source)
    return {}


@jobs.handles(retiring.SWEEP, routine=True)
def finish_retiring(job: Job) -> dict[str, Any]:
    """Withdraw what was asked in the very moment that its category was retired."""
    retiring.withdraw_retired(job.project)
    return {}


def _merge_on(project: Project, sheet_ids: list[int], source: Category, target: Category) -> None:
    both = [source.id, target.id]
    negatives = Negative.objects.filter(sheet__in=sheet_ids, category__in=both)
    pairs = Pair.objects.filter(sheet__in=sheet_ids, category__in=both)
    questions = Question.objects.filter(sheet__in=sheet_ids)
    absent = set(negatives.values_list("sheet", "category"))
    complete = absent | set(pairs.filter(exhaustive=True).values_list("sheet", "category"))
    still_absent = [id for id in sheet_ids if all((id, each) in absent for each in both)]
    still_complete = {id for id in sheet_ids if all((id, each) in complete for each in both)}

    imported = _only_imported(sheet_ids, both)
    # A file that covered both categories and has no object of one says that it is absent.
    covered = Sheet.objects.filter(id__in=imported, searched_through__gte=max(source.number, target.number))
    doubted = set(pairs.exclude(exhaustive=True).values_list("sheet", flat=True))
    still_complete |= set(covered.values_list("id", flat=True)) - doubted

    negatives.exclude(sheet__in=still_absent, category=target).delete()
    # "Present" holds for the wider category too. Any other verdict, and any vote so far, was about a narrower
    # one.
    retire_questions(
        questions.filter(stage="negative", category__in=both)
        .exclude(sheet__in=still_absent)
        .exclude(outcome="present")
    )
    questions.filter(stage="negative", category=source, outcome="present").update(category=target)
    # What was not the narrower thing may be the wider one, and two runs that named it differently now agree.
    refuted = questions.filter(stage="mark", category=source, outcome="refuted", state=Question.State.SETTLED)
    spotted = pairs.filter(status=Pair.Status.SPOTTED).exclude(sheet__status=Sheet.Status.SPOTTING)
    # A survey's spots are compared when their image starts.
    spotted = spotted.exclude(sheet__status=Sheet.Status.WAITING, sheet__surveyed__isnull=False)
    twice = spotted.filter(category=source, sheet__in=spotted.filter(category=target).values("sheet"))
    mark_again = {*refuted.values_list("sheet", flat=True), *twice.values_list("sheet", flat=True)}
    retire_questions(refuted)
    recalls = questions.filter(stage="recall", category__in=both)
    carried = dict(
        recalls.filter(sheet__in=still_complete, outcome="exhaustive")
        .order_by("id")
        .values_list("sheet", "id")
    )
    retire_questions(recalls)

    kept: dict[int, Pair] = {}
    for pair in pairs.order_by("id"):
        if pair.sheet_id in kept:
            _absorb(kept[pair.sheet_id], pair)
        kept.setdefault(pair.sheet_id, pair)
    pair_ids = [pair.id for pair in kept.values()]
    Pair.objects.filter(id__in=pair_ids).update(category=target)
    Pair.objects.filter(id__in=pair_ids, sheet__in=mark_again, instances=None).update(
        status=Pair.Status.MARKING
    )
    questions.filter(pair__in=pair_ids).update(category=target)
    for work in load_work([pair.id for pair in kept.values() if pair.sheet_id in carried]):
        questions.filter(id=carried[work.pair.sheet_id]).update(
            key=work.recall_key, state=Question.State.SETTLED
        )
    as_imported = Pair.objects.filter(id__in=pair_ids, sheet__in=imported)
    as_imported.update(exhaustive=Q(sheet__in=still_complete) if still_complete else False)
    # Drafts are asked about when their image starts.
    unstarted = Sheet.objects.filter(id__in=sheet_ids, status=Sheet.Status.WAITING).exclude(drafted="")
    unasked = imported | set(unstarted.values_list("id", flat=True))
    post(project, advance(project, [pair.id for pair in kept.values() if pair.sheet_id not in unasked]))
    refresh_sheets(project, set(sheet_ids) - imported)


def _only_imported(sheet_ids: list[int], category_ids: list[int]) -> set[int]:
    """The sheets where all that is known of these categories came from a file, so that nobody is asked."""
    asked = Question.objects.filter(sheet=OuterRef("pk"), category__in=category_ids)
    seen = Pair.objects.filter(sheet=OuterRef("pk"), category__in=category_ids, instances=None)
    # A file can say that a category is there, not exhaustively, and outline none of it.
    seen = seen.exclude(status=Pair.Status.CONFIRMED)
    sheets = Sheet.objects.filter(~Exists(asked), ~Exists(seen), id__in=sheet_ids).exclude(imported="")
    return set(sheets.values_list("id", flat=True))


def _absorb(pair: Pair, other: Pair) -> None:
    """Move everything from `other` to `pair`. An object that was outlined under both names is kept once."""
    questions = Question.objects.filter(sheet=pair.sheet_id, pair__in=[pair, other])
    retire_questions(questions.filter(stage="mark", outcome="refuted"))
    moving = Mask.objects.filter(instance__pair=other, status=Mask.Status.ACCEPTED)
    mask_ids = list(moving.values_list("id", flat=True))
    moving.update(status=Mask.Status.PENDING)
    Instance.objects.filter(pair=other).update(pair=pair)
    questions.update(pair=pair)
    other.delete()
    masks = Mask.objects.filter(id__in=mask_ids).select_related("instance").order_by("id")
    accept([(mask, pair.sheet.image) for mask in masks])
