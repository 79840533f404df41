"""Showing and accepting masks, for the stages that do either."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Q
from msgspec import Struct

from annotation import geometry
from annotation.models import Image, Instance, Mask
from pipeline.database import sql
from pipeline.models import Question
from pipeline.stages.pairs import retire_questions

DUPLICATE_IOU = 0.5


class ShownMask(Struct):
    """An outline as flat x, y rings. Its label names it in an answer without giving away an id."""

    label: str
    rings: list[list[float]]
    bbox: list[float]
    crowd: bool


def label_of(mask: Mask) -> str:
    return hashlib.blake2s(
        repr([float(n) for n in (mask.area, *mask.bbox)]).encode(), digest_size=6
    ).hexdigest()


def shown(mask: Mask) -> ShownMask:
    return ShownMask(label_of(mask), geometry.rings_of(mask.segmentation), mask.bbox, mask.crowd)


def all_shown(masks: Iterable[Mask]) -> list[ShownMask]:
    """In an order that says nothing of how they came to be."""
    return sorted(map(shown, masks), key=lambda mask: mask.label)


def masks_by_pair(pair_ids: Iterable[int | None], statuses: Collection[str]) -> dict[int | None, list[Mask]]:
    masks = Mask.objects.filter(instance__pair__in=set(pair_ids), status__in=statuses, kind=Mask.Kind.VISIBLE)
    found = defaultdict[int | None, list[Mask]](list)
    for mask in masks.select_related("instance").order_by("id"):
        found[mask.instance.pair_id].append(mask)
    return found


def accept(masks: Sequence[tuple[Mask, Image]]) -> None:
    """Accept each mask, unless its pair already has one of the same object. Their sheets are locked."""
    if not masks:
        return
    accepted = masks_by_pair((mask.instance.pair_id for mask, _ in masks), [Mask.Status.ACCEPTED])
    for mask, image in masks:
        others = accepted[mask.instance.pair_id]
        same = repeated_by(mask, others, image)
        # When categories merge, the mask that a lead chose is the one to keep.
        if same and not (mask.is_ruled and mask.status == Mask.Status.PENDING):
            mask.status, mask.instance.status = Mask.Status.DUPLICATE, Instance.Status.DUPLICATE
        else:
            set_aside(same)
            others[:] = [other for other in others if other not in same]
            mask.status, mask.instance.status = Mask.Status.ACCEPTED, Instance.Status.OUTLINED
            others.append(mask)
    sql.save([mask for mask, _ in masks])
    sql.save([mask.instance for mask, _ in masks])


def set_aside(masks: Sequence[Mask]) -> None:
    """These accepted masks give way to another of the same object."""
    for mask in masks:
        mask.status, mask.instance.status = Mask.Status.DUPLICATE, Instance.Status.DUPLICATE
    sql.save(masks)
    sql.save([mask.instance for mask in masks])


def reopen_instances(ids: Collection[int], *, also_failed: Collection[int]) -> None:
    """Their outcome no longer stands. Masks that were set aside as their duplicates are weighed again."""
    failed = Q(id__in=also_failed, status=Instance.Status.FAILED)
    Instance.objects.filter(Q(id__in=ids) | failed).update(status=Instance.Status.PENDING)
    weigh_duplicates(Instance.objects.filter(id__in=ids).values_list("pair", flat=True))


def weigh_duplicates(pairs: Iterable[int]) -> None:
    repeats = Mask.objects.filter(instance__pair__in=pairs, status=Mask.Status.DUPLICATE).order_by("id")
    accept(
        [
            (mask, mask.instance.pair.sheet.image)
            for mask in repeats.select_related("instance__pair__sheet__image")
        ]
    )


def repeated_by(mask: Mask, others: Sequence[Mask], image: Image, iou: float = DUPLICATE_IOU) -> list[Mask]:
    """Those of the others that outline the same object."""
    near = [other for other in others if _boxes_meet(mask.bbox, other.bbox)]
    if not near:
        return []
    ious = geometry.iou(
        [mask.segmentation], [other.segmentation for other in near], image.width, image.height
    )
    return [other for other, each in zip(near, ious[0], strict=True) if each >= iou]


def _boxes_meet(a: Sequence[float], b: Sequence[float]) -> bool:
    return all(a[axis] < b[axis] + b[axis + 2] and b[axis] < a[axis] + a[axis + 2] for axis in (0, 1))


def ask_again_if_named(sheet_ids: Collection[int], withdrawn: Sequence[Mask]) -> None:
    """An object that was dropped as "already outlined" by one of these masks may now lack one."""
    named = Question.objects.filter(
        sheet__in=sheet_ids,
        stage="segment",
        state=Question.State.SETTLED,
        outcome="duplicate",
        answers__content__result__mask__in=[label_of(mask) for mask in withdrawn],
    )
    ids = dict(named.values_list("id", "instance"))
    Instance.objects.filter(id__in=ids.values()).update(status=Instance.Status.PENDING)
    retire_questions(Question.objects.filter(id__in=ids))
