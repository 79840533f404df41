"""What a merge of two categories does on each sheet. The caller holds the sheets' locks."""

from django.db.models import Exists, OuterRef, Q

from annotation.models import Category, Instance, Mask, Negative, Pair, Sheet
from pipeline.engine.settling import post, refresh_sheets
from pipeline.models import Project, Question
from pipeline.stages.masks import accept
from pipeline.stages.pairs import advance, load_work, retire_questions


def merge_on(project: Project, sheet_ids: list[int], source: Category, target: Category) -> None:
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
    # "Present" holds for the wider category too. Other verdicts, and votes so far, were on a narrower one.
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
