"""Accepted masks that show workers what a category means in this project."""

from django.db.models import Exists, OuterRef

from annotation.models import Category, Mask, Pair
from pipeline.models import Gold, Project
from pipeline.models.repeats import being_repeated

SHOWN = 3
# The choice is made among the category's first pairs, so that it stays put and costs the same at any size.
CANDIDATES = 12
MARGIN = 0.2


def examples_of(project: Project, category: Category) -> list[Mask]:
    """The largest mask of each of a few images.

    Never from an image that is gold or is being annotated again, whose answers it would give away.
    """
    is_gold = Exists(Gold.objects.filter(question__sheet__image=OuterRef("sheet__image")))
    pairs = Pair.objects.filter(
        ~is_gold,
        ~being_repeated("sheet__image"),
        category=category,
        sheet__replica=project.replica,
        status=Pair.Status.CONFIRMED,
    )
    first = list(
        pairs.exclude(exhaustive=None)
        .exclude(sheet__image__file="")
        .order_by("id")
        .values_list("id", flat=True)[:CANDIDATES]
    )
    masks = Mask.objects.filter(
        instance__pair__in=first, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE, crowd=False
    )
    largest = {
        pair_id: (area, id)
        for pair_id, area, id in masks.order_by("area").values_list("instance__pair", "area", "id")
    }
    chosen = [id for _, id in sorted(largest.values(), reverse=True)[:SHOWN]]
    return list(
        Mask.objects.filter(id__in=chosen).select_related("instance__pair__sheet__image").order_by("id")
    )


def box_around(mask: Mask, width: int, height: int) -> tuple[int, int, int, int]:
    """The mask's box with a margin, in whole pixels within the image."""
    x, y, w, h = mask.bbox
    margin = max(MARGIN * max(w, h), 8)
    left, top = int(max(x - margin, 0)), int(max(y - margin, 0))
    return left, top, int(min(x + w + margin, width)) - left, int(min(y + h + margin, height)) - top
