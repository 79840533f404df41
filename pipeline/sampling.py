"""Which images each category is asked about: the cap on positives, and the draw of negatives.

Both are seeded.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from annotation.models import Category, Instance, Negative, Pair, Sheet
from pipeline.background import jobs
from pipeline.models import Job, Project, Question
from pipeline.models.pay import Terms

SAMPLE, TOP_UP = "sample", "top_up"
SHARE_OF_IMAGES = 0.01
# Per category. More are drawn as these settle.
MOST_OPEN_NEGATIVES = 200
# Sampling counts every pair and negative. Past this many searched images, a few more hardly change what it
# finds, so while there is other work it runs only this often.
MANY_IMAGES, RECOUNT_EVERY = 2000, timedelta(minutes=5)


def spotted_there() -> Exists:
    """True for a row whose category somebody has spotted on its sheet."""
    return Exists(Pair.objects.filter(sheet=OuterRef("sheet"), category=OuterRef("category")))


def kept_by_cap(project: Project, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs that go on to marking, at their categories' current sampling rates."""
    if not project.rules.positive_cap or not project.positive_rates:
        return list(pairs)
    sheets = Sheet.objects.in_bulk({pair.sheet_id for pair in pairs})
    categories = Category.objects.in_bulk({pair.category_id for pair in pairs})
    return [
        pair
        for pair in pairs
        if _chance(project, "positive", categories[pair.category_id].number, sheets[pair.sheet_id].shuffle)
        < project.positive_rates.get(str(pair.category_id), 1)
    ]


def positive_rate(cap: int, kept: int, spotted: int, searched: int, images: int) -> float:
    """The rate that spreads what is left of the cap over the images still to come."""
    expected = spotted / max(searched, 1) * (images - searched)
    return 1.0 if kept + expected <= cap else max(cap - kept, 0) / max(expected, 1)


def sample_soon(project: Project) -> None:
    """After a change to the rules, the vocabulary or the budget, or work that was taken back."""
    if "negative" in project.stage_names:
        jobs.schedule(project, SAMPLE)


def top_up_soon(project: Project) -> None:
    """After ordinary progress: a finished image, or a settled negative."""
    if "negative" in project.stage_names:
        jobs.schedule(project, TOP_UP)


@jobs.handles(TOP_UP, routine=True)
def top_up(job: Job) -> dict[str, Any]:
    project = job.project
    at_work = project.questions.filter(state=Question.State.OPEN).exists() or project.waiting_sheets.exists()
    if not at_work or _searched(project)[:MANY_IMAGES].count() < MANY_IMAGES:
        sample_soon(project)
    elif not project.jobs.filter(kind=SAMPLE, state=Job.State.DUE).exists():
        project.jobs.create(kind=SAMPLE, run_after=timezone.now() + RECOUNT_EVERY)
    return {}


def _searched(project: Project) -> QuerySet[Sheet]:
    return project.sheets.filter(status__in=[Sheet.Status.OUTLINING, Sheet.Status.FINISHED])


@jobs.handles(SAMPLE, routine=True)
def sample(job: Job) -> dict[str, Any]:
    project = job.project
    # This run serves the one that was put off.
    project.jobs.filter(kind=SAMPLE, state=Job.State.DUE, run_after__gt=timezone.now()).delete()
    images, searched = project.sheets.count(), _searched(project)
    _set_positive_rates(project, searched.count(), images)
    questions = _affordable(project, list(_negative_questions(project, searched, images)))
    Question.objects.bulk_create(questions, batch_size=1000, ignore_conflicts=True)
    return {}


def _affordable(project: Project, questions: list[Question]) -> list[Question]:
    """As many as the budget allows, shared evenly among the categories."""
    # The budget needs the stages, which need this module.
    from pipeline.pay.budget import outlook

    budget = outlook(project)
    most = budget.negatives(len(questions)) if budget else len(questions)
    Terms.objects.filter(project=project).update(negatives_held=most < len(questions))
    if most == len(questions):
        return questions
    turns = defaultdict[int | None, Iterator[int]](itertools.count)
    return sorted(questions, key=lambda question: next(turns[question.category_id]))[:most]


def _set_positive_rates(project: Project, searched: int, images: int) -> None:
    cap = max(project.rules.positive_cap, math.ceil(SHARE_OF_IMAGES * images))
    rates = {}
    if project.rules.positive_cap and images > cap:
        pairs = Pair.objects.filter(sheet__replica=project.replica).exclude(
            status__in=[Pair.Status.SPOTTED, Pair.Status.REFUTED]
        )
        counts = pairs.values_list("category").annotate(
            spotted=Count("id"), kept=Count("id", filter=~Q(status=Pair.Status.SAMPLED_OUT))
        )
        for category_id, spotted, kept in counts:
            if (rate := positive_rate(cap, kept, spotted, searched, images)) < 1:
                rates[str(category_id)] = rate
    if rates != project.positive_rates:
        Project.objects.filter(pk=project.pk).update(positive_rates=rates)


def _negative_questions(project: Project, searched: QuerySet[Sheet], images: int) -> Iterator[Question]:
    rules = project.rules
    target = images if rules.negative_all else max(rules.negative_target, math.ceil(SHARE_OF_IMAGES * images))
    # The target grows with the share of images searched, or the first images would supply every negative.
    target = (
        math.ceil(target * searched.count() / max(images, 1))
        if rules.negative_target or rules.negative_all
        else 0
    )
    found = _per_category(Negative.objects.filter(sheet__replica=project.replica))
    asking = _per_category(project.questions.filter(stage="negative", state__in=Question.UNSETTLED))
    outlined = Instance.objects.filter(
        pair__category=OuterRef("pk"), pair__sheet__replica=project.replica, status=Instance.Status.OUTLINED
    )
    for category in project.vocabulary.filter(Exists(outlined)).order_by("number"):
        lacking = min(target - found[category.id], MOST_OPEN_NEGATIVES) - asking[category.id]
        for sheet_id in _draw(project, category, searched, lacking):
            yield Question(
                project=project, stage="negative", sheet_id=sheet_id, key=str(category.id), category=category
            )


def _draw(project: Project, category: Category, searched: QuerySet[Sheet], count: int) -> list[int]:
    """The next candidates in the sheets' random order, which each category enters at a place of its own."""
    if count <= 0:
        return []
    asked = Question.objects.filter(sheet=OuterRef("pk"), stage="negative", category=category)
    # A value is looked up sheet by sheet. Given NOT EXISTS, PostgreSQL may read every question instead.
    earlier = Subquery(asked.filter(Q(key=str(category.id)) | Q(outcome="present")).values("id")[:1])
    candidates = searched.filter(
        ~Exists(Pair.objects.filter(sheet=OuterRef("pk"), category=category)),
        ~Exists(Negative.objects.filter(sheet=OuterRef("pk"), category=category)),
        IsNull(earlier, True),
        searched_through__gte=category.number,
        imported="",
    ).exclude(image__file="")
    ids = candidates.order_by("shuffle").values_list("id", flat=True)
    entry = _chance(project, "negative", category.number)
    drawn = list(ids.filter(shuffle__gte=entry)[:count])
    return drawn + list(ids.filter(shuffle__lt=entry)[: count - len(drawn)])


def _per_category(rows: QuerySet[Any]) -> Counter[int]:
    return Counter(dict(rows.values_list("category").annotate(Count("id"))))


def _chance(project: Project, *about: object) -> float:
    return random.Random(repr((project.seed, *about))).random()
