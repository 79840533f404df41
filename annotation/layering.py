"""Scenes in the database. The caller holds the sheets' locks, inside a transaction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import InputError
from annotation.formats import Term
from annotation.geometry import Segmentation, rle_of, to_shapely
from annotation.geometry.raster import area_of, bbox_of, point_in
from annotation.models import Dataset, Instance, Mask, Pair, SharedEdge, Sheet
from annotation.scenes import Layer, Region, layers, shared_edges
from annotation.vocabulary import add_vocabulary, categories_for

BATCH = 1000
# The witnesses of a pair that only a scene speaks of: nobody searched for it.
NO_WITNESSES = 0


@dataclass
class _Rows:
    # By sheet and category.
    pairs: dict[tuple[int, int], Pair]
    new_pairs: list[Pair] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    completed: list[Instance] = field(default_factory=list)
    amodal: list[Mask] = field(default_factory=list)
    visible: list[Mask] = field(default_factory=list)
    edges: list[SharedEdge] = field(default_factory=list)


def store_scenes(dataset: Dataset, scenes: Mapping[Sheet, Sequence[Region]]) -> None:
    """Make these the scenes of sheets that have none. Load the sheets with their images."""
    new = [region for regions in scenes.values() for region in regions if region.instance_id is None]
    categories = _categories(dataset, new)
    rows = _Rows({(pair.sheet_id, pair.category_id): pair for pair in Pair.objects.filter(sheet__in=scenes)})
    for sheet, regions in scenes.items():
        _add_scene(rows, sheet, regions, categories)
    Pair.objects.bulk_create(rows.new_pairs, BATCH)
    Instance.objects.bulk_create(rows.instances, BATCH)
    Instance.objects.bulk_update(rows.completed, ["depth", "stuff"], BATCH)
    # In this order, so that only a completed instance has a visible mask older than its amodal one.
    Mask.objects.bulk_create(rows.amodal + rows.visible, BATCH)
    SharedEdge.objects.bulk_create(rows.edges, BATCH)
    _set_layered(list(scenes), True)


def clear_scenes(sheets: Iterable[Sheet]) -> None:
    """Undo `store_scenes`. Categories stay, because their numbers are never reused."""
    sheets = list(sheets)
    amodal = Mask.objects.filter(instance__pair__sheet__in=sheets, kind=Mask.Kind.AMODAL)
    drawn = list(amodal.exclude(_completes()).values_list("instance", flat=True))
    SharedEdge.objects.filter(nearer__pair__sheet__in=sheets).delete()
    amodal.delete()
    Instance.objects.filter(id__in=drawn).delete()
    Instance.objects.filter(pair__sheet__in=sheets).exclude(depth=None).update(depth=None, stuff=False)
    Pair.objects.filter(sheet__in=sheets, witnesses=NO_WITNESSES, instances=None).delete()
    _set_layered(sheets, False)


def scenes_of(sheet_ids: Iterable[int]) -> dict[int, list[Region]]:
    """The regions of each of the sheets that is layered. Only completions have `seen` and `instance_id`."""
    layered = Sheet.objects.filter(id__in=list(sheet_ids), layered=True)
    scenes: dict[int, list[Region]] = {id: [] for id in layered.values_list("id", flat=True)}
    accepted = Mask.objects.filter(instance__pair__sheet__in=scenes, status=Mask.Status.ACCEPTED)
    amodal: QuerySet[Any] = accepted.filter(kind=Mask.Kind.AMODAL)
    completed = set(amodal.filter(_completes()).values_list("instance", flat=True))
    visible = accepted.filter(kind=Mask.Kind.VISIBLE, instance__in=completed)
    seen = dict(visible.values_list("instance", "segmentation"))
    for sheet, id, name, stuff, segmentation, assistance in amodal.order_by("instance__depth").values_list(
        "instance__pair__sheet",
        "instance",
        "instance__pair__category__name",
        "instance__stuff",
        "segmentation",
        "assistance",
    ):
        completes = id if id in completed else None
        scenes[sheet].append(Region(name, stuff, segmentation, seen.get(id), completes, assistance))
    return scenes


def _completes() -> Exists:
    """Of an amodal mask: whether its instance was there before the scene."""
    return Exists(Mask.objects.filter(instance=OuterRef("instance"), id__lt=OuterRef("id")))


def _set_layered(sheets: Sequence[Sheet], layered: bool) -> None:
    Sheet.objects.filter(id__in=[sheet.pk for sheet in sheets]).update(layered=layered)
    for sheet in sheets:
        sheet.layered = layered


def _categories(dataset: Dataset, regions: Sequence[Region]) -> dict[str, int]:
    """The category of each name. A new one is stuff if its first region is."""
    terms: dict[str, Term] = {}
    for region in regions:
        terms.setdefault(region.name, Term(region.name, stuff=region.stuff))
    found = categories_for(dataset, terms.values())
    if missing := [term for term, category in zip(terms.values(), found, strict=True) if not category]:
        add_vocabulary(dataset, missing)
        found = categories_for(dataset, terms.values())
    return {name: each.merged_into_id or each.id for name, each in zip(terms, found, strict=True) if each}


def _add_scene(rows: _Rows, sheet: Sheet, regions: Sequence[Region], categories: Mapping[str, int]) -> None:
    width, height = sheet.image.width, sheet.image.height
    # A scene that completes known objects adds only what hides them.
    dense = all(region.instance_id is None for region in regions)
    instances = []
    for depth, (region, layer) in enumerate(zip(regions, layers(regions, width, height), strict=True), 1):
        if not layer.area:
            raise InputError(f"The region “{region.name}” covers no pixel of {sheet.image.name}.")
        instance = Instance(
            id=region.instance_id, status=Instance.Status.OUTLINED, depth=depth, stuff=region.stuff
        )
        instances.append(instance)
        whole = rle_of(region.segmentation, width, height)
        rows.amodal.append(
            _mask(instance, region, Mask.Kind.AMODAL, region.segmentation, layer.area, bbox_of(whole))
        )
        if region.instance_id is not None:
            rows.completed.append(instance)
            continue
        shown = area_of(layer.visible)
        instance.x, instance.y = point_in(layer.visible if shown else whole)
        instance.pair = _pair(rows, sheet, categories[region.name], instance, exhaustive=dense)
        rows.instances.append(instance)
        if shown:
            outline = _visible_outline(region, layer, width, height)
            rows.visible.append(
                _mask(instance, region, Mask.Kind.VISIBLE, outline, shown, bbox_of(layer.visible))
            )
    rows.edges += [
        SharedEdge(nearer=instances[nearer], farther=instances[farther], lines=lines)
        for nearer, farther, lines in shared_edges(regions, width, height)
    ]


def _pair(rows: _Rows, sheet: Sheet, category: int, first: Instance, *, exhaustive: bool) -> Pair:
    if (sheet.pk, category) not in rows.pairs:
        pair = Pair(sheet=sheet, category_id=category, status=Pair.Status.CONFIRMED, x=first.x, y=first.y)
        pair.witnesses, pair.exhaustive = NO_WITNESSES, exhaustive
        rows.pairs[sheet.pk, category] = pair
        rows.new_pairs.append(pair)
    return rows.pairs[sheet.pk, category]


def _visible_outline(region: Region, layer: Layer, width: int, height: int) -> Segmentation:
    """A region that is all in view keeps its vertices."""
    if layer.occlusion_rate or isinstance(region.segmentation, dict):
        return layer.visible
    left, top, right, bottom = to_shapely(region.segmentation).bounds
    return region.segmentation if min(left, top, width - right, height - bottom) >= 0 else layer.visible


def _mask(
    instance: Instance,
    region: Region,
    kind: Mask.Kind,
    segmentation: Segmentation,
    area: int,
    bbox: list[int],
) -> Mask:
    return Mask(
        instance=instance,
        kind=kind,
        round=0,
        status=Mask.Status.ACCEPTED,
        segmentation=segmentation,
        area=area,
        bbox=bbox,
        assistance=region.assistance,
    )
