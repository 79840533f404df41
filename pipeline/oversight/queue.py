"""Everything that waits for a lead's decision."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Instance, Mask, Pair
from pipeline.models import Gold, Project, Question
from pipeline.models.appeals import Contest, Dismissal
from pipeline.models.quality import DOUBTED
from pipeline.oversight.failed_scenes import failed_scenes
from pipeline.oversight.flags import flagged
from pipeline.stages import STAGES

MOST_COUNTED = 1000


def open_contests(project: Project) -> QuerySet[Contest]:
    contests = project.contests.filter(state=Contest.State.OPEN)
    return contests.select_related("member__user", "member__project", "assignment__question").order_by("id")


def failed_objects(project: Project) -> QuerySet[Instance]:
    """Those that got no accepted mask in any round, and that no lead has dismissed since."""
    redrawn = Mask.objects.filter(instance=OuterRef("instance"), id__gt=OuterRef("last_mask"))
    dismissed = Dismissal.objects.filter(~Exists(redrawn), instance=OuterRef("pk"))
    ours = Pair.objects.filter(pk=OuterRef("pair"), sheet__replica=project.replica, category__retired=False)
    # With no join, the database starts from the small index of failed objects, and not from every image.
    failed = Instance.objects.filter(Exists(ours), ~Exists(dismissed), status=Instance.Status.FAILED)
    return failed.prefetch_related("pair__sheet__image", "pair__category").order_by("id")


def doubtful_gold(project: Project) -> QuerySet[Gold]:
    """Gold that reliable workers keep failing, or that a worker has flagged."""
    doubted = project.gold.filter(DOUBTED)
    return doubted.select_related("question__sheet__image", "question__category").order_by("pk")


def subject_of(question: Question) -> dict[str, Any]:
    """How the log names a task or a gold question."""
    title = STAGES[question.stage].title
    return {
        "what": f"{title}: {question.category.name}" if question.category else title,
        "image_id": question.sheet.image_id,
        "instance_id": question.instance_id,
        "mask_id": question.mask_id,
    }


def waiting(project: Project) -> dict[str, QuerySet[Any]]:
    """By kind, the most pressing first."""
    return {
        "contests": open_contests(project),
        "flags": flagged(project),
        "gold": doubtful_gold(project),
        "failed": failed_objects(project),
        "scenes": failed_scenes(project),
    }


def sizes(project: Project) -> dict[str, int]:
    """By kind, counting no further than `MOST_COUNTED` of each."""
    return {kind: rows.order_by()[:MOST_COUNTED].count() for kind, rows in waiting(project).items()}


def size(project: Project) -> int:
    """At `MOST_COUNTED`, there may be more."""
    return min(sum(sizes(project).values()), MOST_COUNTED)
