"""Measuring agreement on the sample. It is a job, since it draws every mask that it compares."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import combinations
from typing import Any

from django.db.models import Count, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.agreement import THING, Comparison, Masks, compare_masks, compare_scenes, summary
from annotation.errors import InputError
from annotation.layering import scenes_of
from annotation.models import Mask, Sheet
from annotation.scenes import Region
from pipeline.background import jobs
from pipeline.engine.blinding import parts_played
from pipeline.models import Job, Project, Question
from pipeline.models.repeats import Exposure, Run
from pipeline.stages.drawn import drawn_scenes
from pipeline.stages.sightings import current_categories

AGREEMENT = "agreement"
WORST_SHOWN = 6
# While the sample is being worked on, an open page has it measured no more often than this.
REST = timedelta(minutes=1)
OVER = Q(sheet__status=Sheet.Status.FINISHED)


def runs_of(project: Project) -> QuerySet[Run]:
    """Of the sample's images that have not been left out."""
    return project.runs.filter(image__sheets__replica=project.replica)


def measurements(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=AGREEMENT).order_by("-created_at")


def measure(project: Project) -> Job:
    if not project.runs.exists():
        raise InputError("There is nothing to measure until a sample has been annotated again.")
    due = measurements(project).filter(state=Job.State.DUE).first()
    return due or jobs.schedule(project, AGREEMENT, of=_version(project))


def measure_when_over(project: Project) -> None:
    fresh = project.runs.filter(measured=False)
    if fresh.exists() and not runs_of(project).exclude(OVER).exists():
        measure(project)
        fresh.update(measured=True)


def measure_if_changed(project: Project) -> None:
    runs, last = runs_of(project), measurements(project).first()
    if last and last.created_at > timezone.now() - REST and runs.exclude(OVER).exists():
        return
    if last.arguments.get("of") != _version(project) if last else runs.filter(OVER, number__gt=0).exists():
        measure(project)


def _version(project: Project) -> str:
    """Changes with anything that the figures rest on."""
    runs = runs_of(project)
    over = runs.filter(OVER).values("sheet")
    masks = Mask.objects.filter(instance__pair__sheet__in=over, status=Mask.Status.ACCEPTED)
    return repr(
        (
            runs.aggregate(all=Count("sheet"), over=Count("sheet", filter=OVER)),
            masks.aggregate(count=Count("id"), last=Max("id")),
            Question.objects.filter(sheet__in=over, stage="scene").aggregate(last=Max("settled_at")),
            project.categories.aggregate(
                merged=Count("merged_into"), stuff=Count("id", filter=Q(stuff=True))
            ),
            project.vocabulary_changes,
        )
    )


@jobs.handles(AGREEMENT)
def _measure(job: Job) -> dict[str, Any]:
    result = agreement(job.project)
    # The page shows the one before until this one is saved.
    earlier = measurements(job.project).filter(created_at__lt=job.created_at).values_list("id", flat=True)
    Job.objects.filter(id__in=list(earlier[1:])).delete()
    return result


def agreement(project: Project) -> dict[str, Any]:
    """Over every two finished runs of one image."""
    runs, amodal = runs_of(project), project.workflow == "amodal"
    by_image = defaultdict(list)
    for run in runs.filter(Q(sheet__layered=True) if amodal else OVER).select_related("image"):
        by_image[run.image_id].append(run)
    things = {THING} if amodal else set(project.categories.filter(stuff=False).values_list("id", flat=True))
    compared: list[tuple[Comparison, Run, Run]] = []
    for each in by_image.values():
        for a, b in combinations(sorted(each, key=lambda run: run.number), 2):
            size = a.image.width, a.image.height
            if amodal:
                compared.append((compare_scenes(scene_of(a), scene_of(b), *size), a, b))
            else:
                compared.append((compare_masks(*masks_of(project, a, b), things, *size), a, b))
    worst = sorted((each for each in compared if each[0].score < 1), key=lambda each: each[0].score)
    groups = [each for each in by_image.values() if len(each) > 1]
    overlap = [_overlap(each) for each in groups]
    return summary([comparison for comparison, _, _ in compared], things) | {
        "images": len(groups),
        "waiting": runs.filter(number__gt=0).exclude(OVER).count(),
        "images_made_by_same": overlap.count(Exposure.MADE),
        "images_seen_by_same": overlap.count(Exposure.SAW),
        "worst": [
            {
                "image": a.image_id,
                "runs": [a.number, b.number],
                "score": comparison.score,
                "masks": comparison.masks,
                "matches": len(comparison.ious),
            }
            for comparison, a, b in worst[:WORST_SHOWN]
        ],
    }


def scene_of(run: Run) -> list[Region]:
    if not run.number:
        return scenes_of([run.sheet_id]).get(run.sheet_id, [])
    all_drawn = drawn_scenes([run.sheet_id])
    regions = all_drawn[max(all_drawn)].regions if all_drawn else []
    return [region.whole(run.image.width, run.image.height) for region in regions]


def masks_of(project: Project, a: Run, b: Run) -> tuple[Masks, Masks]:
    """Of the categories that both runs were given, but for any that either outlined as a crowd."""
    masks = Mask.objects.filter(
        instance__pair__sheet__in=[a.sheet_id, b.sheet_id],
        instance__pair__category__retired=False,
        status=Mask.Status.ACCEPTED,
        kind=Mask.Kind.VISIBLE,
    ).annotate(
        # A merge reaches the repeats a moment after the dataset.
        category=Coalesce("instance__pair__category__merged_into", "instance__pair__category")
    )
    rows = list(
        masks.order_by("id").values_list("instance__pair__sheet", "category", "segmentation", "crowd")
    )
    compared = {row[1] for row in rows} - {row[1] for row in rows if row[3]}
    for given in (run.categories for run in (a, b) if run.categories is not None):
        compared &= set(current_categories(project, given).values())
    found: dict[int, Masks] = {a.sheet_id: {}, b.sheet_id: {}}
    for sheet_id, category, segmentation, _ in rows:
        if category in compared:
            found[sheet_id].setdefault(category, []).append(segmentation)
    return found[a.sheet_id], found[b.sheet_id]


def _overlap(runs: Sequence[Run]) -> Exposure:
    """The most that any one person had to do with two of these runs."""
    parts = parts_played([run.sheet_id for run in runs]).values()
    shared = (min(a[id], b[id]) for a, b in combinations(parts, 2) for id in a.keys() & b.keys())
    return max(shared, default=Exposure.NONE)
