"""Sending an lvis project's accepted masks on, to be completed and ordered by depth, and back again."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.errors import InputError
from annotation.models import Instance, Mask, Sheet
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.settling import post, refresh_sheets
from pipeline.models import Project, Question
from pipeline.pay import require_budget
from pipeline.stages import STAGES
from pipeline.stages.drawn import MOST_REGIONS
from pipeline.stages.scenes import advance_scenes, load_scenes

# A scene that was asked for, and withdrawn because its image lost every mask.
CALLED_OFF = Q(stage="scene", state=Question.State.WITHDRAWN, round__gt=0)


def completable(project: Project) -> QuerySet[Sheet]:
    """Finished images with accepted masks that have not been sent on."""
    masks = Mask.objects.filter(instance__pair__sheet=OuterRef("pk"), status=Mask.Status.ACCEPTED)
    asked = Question.objects.filter(sheet=OuterRef("pk"), stage="scene")
    unsent = ~Exists(asked) | Exists(asked.filter(CALLED_OFF))
    too_many = masks.order_by("id")[MOST_REGIONS : MOST_REGIONS + 1]
    return project.sheets.filter(
        Exists(masks), ~Exists(too_many), unsent, status=Sheet.Status.FINISHED, layered=False
    ).filter(image__awaits="")


def count_completable(project: Project) -> int:
    return completable(project).count()


def count_scenes(project: Project) -> dict[str, int]:
    """Of the images that were sent on."""
    sent = project.sheets.filter(id__in=project.questions.filter(stage="scene").values("sheet"))
    finished = Q(status=Sheet.Status.FINISHED)
    return (sent if project.completes_masks else sent.none()).aggregate(
        ordered=Count("id"),
        accepted=Count("id", filter=Q(layered=True)),
        waiting=Count("id", filter=~finished & Q(layered=False)),
        given_up=Count("id", filter=finished & Q(layered=False)),
    )


def send_on(project: Project, count: int | None = None) -> int:
    """Have the masks of some or all finished images completed and ordered by depth.

    Returns how many images.
    """
    if project.workflow != "lvis":
        raise InputError("Only an lvis project's masks can be sent on for amodal completion.")
    sheet_ids = list(completable(project).order_by("shuffle").values_list("id", flat=True)[:count])
    if not sheet_ids:
        raise InputError("There is no finished image with masks that has not been sent on.")
    require_budget(project, images=len(sheet_ids))
    project.completes_masks = True
    project.save(update_fields=["completes_masks"])
    for batch in in_batches(sheet_ids):
        with transaction.atomic():
            lock_sheets(batch)
            sheets = list(completable(project).filter(id__in=batch))
            # An image that lost its masks before it was drawn has its question already.
            earlier = Question.objects.filter(CALLED_OFF, sheet__in=sheets)
            again = set(earlier.values_list("sheet", flat=True))
            earlier.update(state=Question.State.OPEN)
            post(project, advance_scenes(project, again))
            new = [sheet for sheet in sheets if sheet.id not in again]
            post(project, [q for sheet in new for q in STAGES["scene"].opening(sheet, 0, project.rules)])
            Sheet.objects.filter(id__in=[sheet.id for sheet in sheets]).update(status=Sheet.Status.OUTLINING)
    return len(sheet_ids)


def redraw(project: Project, sheet: Sheet) -> bool:
    """Open another round, which starts from the last. False if workers were never asked about its scene."""
    work = load_scenes([sheet.id]).get(sheet.id)
    if work is None:
        return False
    last = work.last_drawing()
    if last.state == Question.State.SETTLED:
        post(project, [work.question("scene", str(last.round + 1), last.round + 1)])
    carry_on(project, sheet.id)
    return True


def redraw_where_masks_fell(project: Project, sheet_ids: Collection[int]) -> None:
    """A whole outline holds the visible mask that it completes, so it cannot outlive that mask."""
    bare = Instance.objects.filter(depth__isnull=False).exclude(status=Instance.Status.OUTLINED)
    for sheet in Sheet.objects.filter(Exists(bare.filter(pair__sheet=OuterRef("pk"))), id__in=sheet_ids):
        redraw(project, sheet)


def carry_on(project: Project, sheet_id: int) -> None:
    post(project, advance_scenes(project, [sheet_id]))
    refresh_sheets(project, [sheet_id])
