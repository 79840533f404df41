"""A lead's word on one object, and all that follows from it. The caller holds the sheet's lock."""

from collections.abc import Sequence

from annotation.geometry import Shape
from annotation.models import Instance, Mask, Pair, Sheet
from pipeline.engine.settling import post, refresh_sheets
from pipeline.engine.starting import start
from pipeline.models import Project, Question
from pipeline.stages.masks import ask_again_if_named, masks_by_pair, repeated_by, set_aside, weigh_duplicates
from pipeline.stages.pairs import advance, load_work, retire_questions

# A correction this close to the old outline uncovers no other object.
TOUCH_UP_IOU = 0.75
STANDING = (Mask.Status.ACCEPTED, Mask.Status.PENDING, Mask.Status.DUPLICATE)


def choose(mask: Mask) -> None:
    """Make this its object's mask. It may be unsaved."""
    instance, image = mask.instance, mask.instance.pair.sheet.image
    accepted = masks_by_pair([instance.pair_id], [Mask.Status.ACCEPTED])[instance.pair_id]
    old = [each for each in accepted if each.instance_id == instance.id]
    # Objects that overlapped it before are not its duplicates now.
    known = [each for mine in old for each in repeated_by(mine, accepted, image)]
    set_aside(repeated_by(mask, [each for each in accepted if each not in old + known], image))
    instance.masks.filter(kind=Mask.Kind.VISIBLE, status__in=STANDING).update(status=Mask.Status.WITHDRAWN)
    mask.status = Mask.Status.ACCEPTED
    mask.save()
    _rule(instance, Instance.Status.OUTLINED)
    if not repeated_by(mask, old, image, TOUCH_UP_IOU):
        _uncover(instance, old)


def correct(instance: Instance, shape: Shape, crowd: bool) -> tuple[Mask, bool]:
    """The new mask, and whether it is a touch-up that leaves the pair's conclusions as they are."""
    (before,) = load_work([instance.pair_id])
    old = list(instance.masks.filter(kind=Mask.Kind.VISIBLE, status=Mask.Status.ACCEPTED, crowd=crowd))
    mask = Mask(
        instance=instance,
        round=_rounds(instance) + 1,
        segmentation=shape.segmentation,
        area=shape.area,
        bbox=list(shape.bbox),
        crowd=crowd,
    )
    if repeated_by(
        mask, list(instance.masks.exclude(assistance="")), instance.pair.sheet.image, TOUCH_UP_IOU
    ):
        mask.assistance = Mask.Assistance.EDITED
    choose(mask)
    (after,) = load_work([instance.pair_id])
    close = repeated_by(mask, old, instance.pair.sheet.image, TOUCH_UP_IOU)
    if not close or len(after.accepted) != len(before.accepted):
        return mask, False
    if recall := before.questions.get(("recall", before.recall_key)):
        Question.objects.filter(id=recall.id).update(key=after.recall_key)
    return mask, True


def drop(instance: Instance) -> list[Instance]:
    """Nobody draws it again. Returns it and its duplicates, which would otherwise take its place."""
    repeats = masks_by_pair([instance.pair_id], [Mask.Status.DUPLICATE])[instance.pair_id]
    dropped = [instance]
    for mask in instance.masks.filter(kind=Mask.Kind.VISIBLE, status=Mask.Status.ACCEPTED):
        dropped += [each.instance for each in repeated_by(mask, repeats, instance.pair.sheet.image)]
    for each in dropped:
        _reject_masks(each)
        _rule(each, Instance.Status.DROPPED)
    return dropped


def reopen(instance: Instance) -> None:
    rejected = _reject_masks(instance)
    _rule(instance, Instance.Status.PENDING)
    _uncover(instance, rejected)


def follow(project: Project, sheet: Sheet, pair_ids: Sequence[int]) -> None:
    """Bring these pairs' conclusions and questions, and their sheet's status, up to date."""
    pairs = Pair.objects.filter(id__in=pair_ids)
    waiting = sheet.status == Sheet.Status.WAITING
    if waiting and sheet.drafted and not sheet.imported:
        # Drafts are asked about when their image starts.
        pairs.update(exhaustive=None)
        return
    # With no recall stage, nothing could show that a file's gaps have been filled.
    unchecked = sheet.imported and "recall" not in project.stage_names
    lacking = list(pairs.filter(exhaustive=False).values_list("id", flat=True)) if unchecked else []
    questions = advance(project, pair_ids)
    pairs.filter(id__in=lacking, exhaustive=True).update(exhaustive=False)
    post(project, questions)
    if waiting and any(question.state == Question.State.OPEN for question in questions):
        start(project, [sheet])
    refresh_sheets(project, [sheet.id])


def _rounds(instance: Instance) -> int:
    return instance.masks.filter(kind=Mask.Kind.VISIBLE).count()


def _reject_masks(instance: Instance) -> list[Mask]:
    standing = instance.masks.filter(kind=Mask.Kind.VISIBLE, status__in=STANDING)
    masks = list(standing)
    standing.update(status=Mask.Status.REJECTED)
    return masks


def _rule(instance: Instance, status: Instance.Status) -> None:
    instance.status, instance.ruled_through = status, _rounds(instance)
    instance.save(update_fields=["status", "ruled_through"])
    # The round that drew nothing, whether it is open, was given up or was objected to.
    asked = Question.objects.filter(sheet=instance.pair.sheet_id, stage="segment", instance=instance)
    retire_questions(asked.exclude(outcome="outlined"))


def _uncover(instance: Instance, gone: Sequence[Mask]) -> None:
    """Objects that were thought covered by these masks may lack one now."""
    if gone:
        weigh_duplicates([instance.pair_id])
        ask_again_if_named([instance.pair.sheet_id], gone)
