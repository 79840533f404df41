"""Browsing images and masks, one object's history, the editor for corrections, and the log."""

from collections import defaultdict
from typing import Any

from django.db.models import Prefetch
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html_join

from annotation import geometry
from annotation.errors import InputError
from annotation.models import Instance, Mask, Sheet
from frontend import exploring
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import KeyPage, page_by_key
from frontend.pages.pictures import COLOURS, close_up, whole
from pipeline.models import Project
from pipeline.oversight.browsing import DOUBTS, Filters
from pipeline.oversight.scenes import is_region
from pipeline.oversight.story import story_of
from pipeline.stages import stages_of

MASKS_PER_PAGE, IMAGES_PER_PAGE, ACTS_PER_PAGE = 48, 24, 50


@lead_page
def explorer(request: HttpRequest, project: Project) -> Context:
    images, error = bool(request.GET.get("images")), ""
    try:
        filters, page = exploring.explore(project, request.GET, IMAGES_PER_PAGE if images else MASKS_PER_PAGE)
    except InputError as refusal:
        filters, page, error = Filters(images), KeyPage([]), str(refusal)
    choices = [
        ("category", "Category", project.vocabulary.order_by("name").values_list("id", "name")),
        ("status", "Status", [(each, each.capitalize()) for each in exploring.statuses(filters.images)]),
        ("stage", "Waiting at", [(stage.name, stage.title) for stage in stages_of(project)]),
        (
            "worker",
            "Drawn by",
            project.members.order_by("user__username").values_list("id", "user__username"),
        ),
        ("doubt", "Doubt", DOUBTS.items()),
    ]
    return {
        "filters": filters,
        "filtered": filters != Filters(filters.images),
        "choices": [(name, label, _options(rows, getattr(filters, name))) for name, label, rows in choices],
        "error": error,
        "page": page,
        "tiles": _image_tiles(project, filters, page.rows) if filters.images else [*map(_mask_tile, page)],
    }


def _options(rows: Any, chosen: object) -> str:
    """Made here, since a template takes many times as long over a thousand categories."""
    marked = ((value, " selected" * (value == chosen), label) for value, label in rows)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


def _mask_tile(mask: Mask) -> Context:
    pair = mask.instance.pair
    return {
        "id": mask.id,
        "url": reverse("explorer-mask", args=[pair.category.dataset_id, mask.id]),
        "title": pair.category.name,
        "note": pair.sheet.image.name,
        "status": mask.status,
        "picture": close_up(pair.sheet.image, mask.bbox, [mask], 400),
    }


def _image_tiles(project: Project, filters: Filters, sheets: list[Sheet]) -> list[Context]:
    masks = Mask.objects.filter(
        instance__pair__sheet__in=sheets, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE
    ).select_related("instance__pair")
    on_sheet = defaultdict(list)
    for mask in masks:
        if filters.category in (None, mask.instance.pair.category_id):
            on_sheet[mask.instance.pair.sheet_id].append(mask)
    return [
        {
            "id": sheet.image_id,
            "url": reverse("explorer-image", args=[project.pk, sheet.image_id]),
            "title": sheet.image.name,
            "note": f"{len(on_sheet[sheet.id])} mask{pluralize(on_sheet[sheet.id])}",
            "status": sheet.status,
            "picture": whole(sheet.image, on_sheet[sheet.id], 400),
        }
        for sheet in sheets
    ]


@lead_page
def explorer_image(request: HttpRequest, project: Project, image_id: int) -> Context:
    sheet = get_object_or_404(project.sheets.select_related("image"), image=image_id)
    instances = (
        exploring.objects_in(project)
        .filter(pair__sheet=sheet)
        .order_by("depth", "pair__category__name", "id")
    )
    objects = [
        (each, _last_word(list(each.masks.all())), each.id % COLOURS)
        for each in instances.prefetch_related(Prefetch("masks", Mask.objects.order_by("id")))
    ]
    shown = [mask for _, mask, _ in objects if mask and mask.status in ("accepted", "pending")]
    # The nearest or smallest on top, where it can be clicked.
    shown.sort(key=lambda mask: (mask.instance.depth or 0, mask.area), reverse=True)
    return {
        "sheet": sheet,
        "picture": whole(sheet.image, shown, 1600),
        "objects": objects,
        "pairs": sheet.pairs.select_related("category").order_by("category__name"),
        "negatives": sheet.negatives.order_by("category__name").values_list("category__name", flat=True),
    }


def _last_word(masks: list[Mask]) -> Mask | None:
    """Of an object's masks, oldest first: the first that is accepted, or else the newest."""
    return next((mask for mask in masks if mask.status == Mask.Status.ACCEPTED), masks[-1] if masks else None)


@lead_page
def explorer_object(
    request: HttpRequest, project: Project, mask_id: int = 0, instance_id: int = 0
) -> Context:
    which = {"masks": mask_id} if mask_id else {"id": instance_id}
    instance = get_object_or_404(exploring.objects_in(project), **which)
    masks, image = list(instance.masks.order_by("id")), instance.pair.sheet.image
    mask = next((each for each in masks if each.id == mask_id), _last_word(masks))
    box = mask.bbox if mask else _around(instance)
    return {
        "instance": instance,
        "image": image,
        "mask": mask,
        "marked": None if mask else instance,
        "is_region": is_region(instance),
        "picture": close_up(image, box, [mask] if mask else [], 1200),
        "versions": [(each, close_up(image, box, [each], 1200)) for each in masks],
        "story": story_of(instance),
    }


def _around(instance: Instance) -> list[float]:
    side = instance.pair.sheet.image.height / 2
    return list(instance.box or (instance.x - side / 2, instance.y - side / 2, side, side))


@lead_page
def explorer_correct(request: HttpRequest, project: Project, instance_id: int) -> Context:
    instance = get_object_or_404(exploring.objects_in(project), id=instance_id)
    image, region = instance.pair.sheet.image, is_region(instance)
    of_kind = Mask.objects.filter(kind=Mask.Kind.AMODAL if region else Mask.Kind.VISIBLE).order_by("id")
    own = list(of_kind.filter(instance=instance))
    mask = next((each for each in own if str(each.id) == request.GET.get("mask")), _last_word(own))
    others = of_kind.filter(instance__pair__sheet=instance.pair.sheet, status=Mask.Status.ACCEPTED)
    photo = reverse("api-detail", args=[project.pk, image.pk])
    return {
        "correction": {
            "category": instance.pair.category.name,
            "image": {"url": photo, "width": image.width, "height": image.height},
            "box": mask.bbox if mask else _around(instance),
            "marked": [instance.x, instance.y],
            "rings": geometry.rings_of(mask.segmentation) if mask else [],
            "crowd": bool(mask and mask.crowd),
            "whole": region,
            "others": [geometry.rings_of(each.segmentation) for each in others.exclude(instance=instance)],
            "saveTo": reverse("api-outline", args=[project.pk, instance.id]),
            "back": reverse("explorer-object", args=[project.pk, instance.id]),
            "masks": reverse("explorer", args=[project.pk]) + "masks/",
        }
    }


@lead_page
def log(request: HttpRequest, project: Project) -> Context:
    return {
        "page": page_by_key(request, project.acts.select_related("lead"), ACTS_PER_PAGE, newest_first=True)
    }
