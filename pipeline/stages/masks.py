"""Showing and accepting masks, for the stages that do either."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Q
from msgspec import Struct

from annotation import geometry
from annotation.models import Image, Instance, Mask
from pipeline import sql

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
        if _repeats(mask, others, image):
            mask.status, mask.instance.status = Mask.Status.DUPLICATE, Instance.Status.DUPLICATE
        else:
            mask.status, mask.instance.status = Mask.Status.ACCEPTED, Instance.Status.OUTLINED
            others.append(mask)
    sql.save([mask for mask, _ in masks])
    sql.save([mask.instance for mask, _ in masks])


def reopen_instances(ids: Collection[int], *, also_failed: Collection[int]) -> None:
    """Their outcome no longer stands. Masks that were set aside as their duplicates are weighed again."""
    failed = Q(id__in=also_failed, status=Instance.Status.FAILED)
    Instance.objects.filter(Q(id__in=ids) | failed).update(status=Instance.Status.PENDING)
    pairs = Instance.objects.filter(id__in=ids).values("pair")
    repeats = Mask.objects.filter(instance__pair__in=pairs, status=Mask.Status.DUPLICATE).order_by("id")
    accept(
        [
            (mask, mask.instance.pair.sheet.image)
            for mask in repeats.select_related("instance__pair__sheet__image")
        ]
    )


def _repeats(mask: Mask, others: Sequence[Mask], image: Image) -> bool:
    near = [other.segmentation for other in others if _boxes_meet(mask.bbox, other.bbox)]
    if not near:
        return False
    return bool(geometry.iou([mask.segmentation], near, image.width, image.height).max() >= DUPLICATE_IOU)


def _boxes_meet(a: Sequence[float], b: Sequence[float]) -> bool:
    return all(a[axis] < b[axis] + b[axis + 2] and b[axis] < a[axis] + a[axis + 2] for axis in (0, 1))
