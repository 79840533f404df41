"""Screening a dataset, and the groups that it leaves in the database."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet

from annotation.batches import batches
from annotation.models import LEFT_OUT, Dataset, Fingerprint, Image, Mask, Sheet, lock_dataset
from annotation.progress import OnProgress, unwatched

BATCH = 200


def screen(dataset: Dataset, on_progress: OnProgress = unwatched) -> dict[str, int]:
    """Fingerprint the new photos, then group them all. `on_progress` gets those done and the total."""
    from annotation.duplicates.fingerprints import SIDE
    from annotation.duplicates.search import find_groups

    new, unreadable = _fingerprint_new(dataset, on_progress)
    stored = Fingerprint.objects.filter(image__dataset=dataset)
    ids, pixels = [], bytearray()
    for id, each in stored.order_by("pk").values_list("pk", "pixels").iterator():
        ids.append(id)
        pixels += each
    groups = find_groups(np.frombuffer(pixels, np.uint8).reshape(-1, SIDE, SIDE))
    found = {ids[position]: ids[group[0]] for group in groups for position in group}
    with transaction.atomic():
        lock_dataset(dataset.pk)
        before = dict(stored.exclude(group=None).values_list("pk", "group"))
        changed = [id for id in before | found if before.get(id) != found.get(id)]
        rows = [Fingerprint(pk=id, group=found.get(id)) for id in changed]
        Fingerprint.objects.bulk_update(rows, ["group"], batch_size=BATCH)
    return {"images": len(ids), "new": new, "unreadable": unreadable, "groups": len(groups)}


def _fingerprint_new(dataset: Dataset, on_progress: OnProgress) -> tuple[int, int]:
    """How many were read, and how many could not be."""
    from annotation.duplicates.fingerprints import fingerprint

    images = dataset.images.filter(Exists(_own_sheets()), fingerprint=None).exclude(file="")
    files = list(images.order_by("id").values_list("id", "file"))
    done = unreadable = 0
    for batch in batches(files, BATCH):
        rows = []
        for id, name in batch:
            try:
                with default_storage.open(name) as file:
                    rows.append(Fingerprint(image_id=id, pixels=fingerprint(file.read())))
            except ConnectionError:
                # Storage that is away would pass for photos with no duplicates.
                raise
            except OSError:
                unreadable += 1
        Fingerprint.objects.bulk_create(rows, ignore_conflicts=True)
        done += len(batch)
        on_progress(done, len(files))
    return done - unreadable, unreadable


def _own_sheets() -> QuerySet[Sheet]:
    """Photos that are there only as gold or for reference have none."""
    return Sheet.objects.filter(Q(replica__exported=True) | Q(replica__name=LEFT_OUT), image=OuterRef("pk"))


def grouped(dataset: Dataset) -> QuerySet[Image]:
    """The images that have a near-duplicate, each with its `group`."""
    return dataset.images.filter(fingerprint__group__isnull=False).annotate(group=F("fingerprint__group"))


def best_first(images: QuerySet[Image]) -> QuerySet[Image]:
    """Kept before left out, then by most accepted masks, most pixels, lossless, and first added.

    Each has `kept` and `masks`.
    """
    masks = Mask.objects.filter(
        instance__pair__sheet__image=OuterRef("pk"), status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE
    )
    return images.annotate(
        kept=Exists(Sheet.objects.filter(image=OuterRef("pk"), replica__exported=True)),
        masks=masks.order_by().values(count=Func("id", function="COUNT", output_field=IntegerField())),
    ).order_by("-kept", "-masks", (F("width") * F("height")).desc(), "lossy", "id")


def group_ids(dataset: Dataset) -> "QuerySet[Fingerprint, Any]":
    """A row per group, with its id as `group`."""
    prints = Fingerprint.objects.filter(image__dataset=dataset, group__isnull=False)
    return prints.values("group").distinct().order_by("group")


def copies_in(dataset: Dataset, ids: Sequence[int]) -> dict[int, list[Image]]:
    """These groups' images, best first. Each also has `suggested`: it is a lesser copy, still kept."""
    copies: dict[int, list[Image]] = {id: [] for id in ids}
    image: Any
    for image in best_first(grouped(dataset).filter(fingerprint__group__in=ids)):
        image.suggested = image.kept and bool(copies[image.group])
        copies[image.group].append(image)
    return copies
