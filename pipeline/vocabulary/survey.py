"""Building a vocabulary as LVIS did: spot only, on a sample, then keep what was found."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from annotation.errors import InputError
from annotation.models import Category, Pair, Sheet
from pipeline.engine.locking import in_batches
from pipeline.engine.starting import is_ready, start
from pipeline.models import Project, Surveyed
from pipeline.pay import require_budget
from pipeline.vocabulary import retiring
from pipeline.vocabulary.costs import Cost, spotting_cost

LARGEST_SAMPLE = 20_000


@dataclass(frozen=True)
class Survey:
    running: bool
    images: int
    searched: int
    # For each category in use that was spotted, in how many of the images. The commonest comes first.
    found: dict[str, int]


@transaction.atomic
def begin(project: Project, images: int) -> Cost:
    """Have a random sample of unstarted images spotted. Until `finish`, no other image is started."""
    if "spot" not in project.stage_names:
        raise InputError("Only a project of the lvis workflow can be surveyed.")
    if not 1 <= images <= LARGEST_SAMPLE:
        raise InputError(f"A sample holds 1 to {LARGEST_SAMPLE:,} images.")
    if not is_ready(project):
        raise InputError("Add a vocabulary first.")
    sampled = Exists(Surveyed.objects.filter(sheet=OuterRef("pk")))
    fresh = project.waiting_sheets.filter(~sampled, searched_through=0, drafted="")
    locked = fresh.order_by("shuffle").select_for_update(of=("self",), no_key=True, skip_locked=True)
    sheets = {sheet.id: sheet for sheet in locked[:images]}
    if not sheets:
        raise InputError("No image is waiting to be started. Add some first.")
    _set_surveying(project, True)
    cost = spotting_cost(project, len(sheets))
    require_budget(project, cost=cost.money)
    for batch in in_batches(sheets):
        start(project, [sheets[id] for id in batch])
        Surveyed.objects.bulk_create(Surveyed(project=project, sheet_id=id) for id in batch)
    return cost


def finish(project: Project) -> None:
    """Go on to full annotation. What was spotted in the sample goes on to marking as its images come up."""
    _set_surveying(project, False)


def results(project: Project) -> Survey:
    sample = _sheets(project)
    pairs = Pair.objects.filter(sheet__in=sample, category__retired=False)
    found = pairs.values_list("category__name").annotate(images=Count("id"))
    return Survey(
        running=project.surveying,
        images=sample.count(),
        searched=sample.exclude(status=Sheet.Status.SPOTTING).count(),
        found=dict(found.order_by("-images", "category__name")),
    )


def not_found(project: Project, at_least: int) -> QuerySet[Category]:
    """The categories that were looked for in the sample and spotted in fewer images than this."""
    sample = _sheets(project)
    searched = sample.exclude(status=Sheet.Status.SPOTTING).aggregate(last=Max("searched_through"))["last"]
    counts = Pair.objects.filter(sheet__in=sample).values("category").annotate(images=Count("id"))
    confirmed = Pair.objects.filter(category=OuterRef("pk"), status=Pair.Status.CONFIRMED)
    return project.vocabulary.filter(number__lte=searched or 0).exclude(
        Q(id__in=counts.filter(images__gte=at_least).values("category")) | Exists(confirmed)
    )


def keep_found(project: Project, at_least: int = 1) -> int:
    """Retire the rest, and count them. A category with confirmed objects anywhere stays."""
    if not results(project).searched:
        raise InputError("No image of a survey has been searched yet.")
    return retiring.retire(project, not_found(project, at_least))


def _sheets(project: Project) -> QuerySet[Sheet]:
    return project.sheets.filter(surveyed__project=project)


def _set_surveying(project: Project, surveying: bool) -> None:
    Project.objects.filter(pk=project.pk).update(surveying=surveying)
    project.surveying = surveying
