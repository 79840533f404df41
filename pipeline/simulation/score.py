"""Comparing what a simulated crowd made with the truth."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from scipy.optimize import linear_sum_assignment

from annotation import geometry
from annotation.layering import scenes_of
from annotation.models import Mask, Negative, Pair
from annotation.scenes import overlaps
from pipeline.models import Project
from pipeline.simulation.truth import Scene


class Score(Struct):
    """Masks are matched one to one with the ordinary objects of their image and category, at IoU 0.5."""

    objects: int
    masks: int
    precision: float | None
    recall: float | None
    recall_at_95: float | None
    mean_iou: float | None
    negatives: int = 0
    false_negatives: int = 0
    exhaustive: int = 0
    false_exhaustive: int = 0
    # For scenes: of the true overlaps whose regions were both found, the share in the right order.
    depth_accuracy: float | None = None


def score(project: Project, scenes: Mapping[int, Scene]) -> Score:
    drawn = defaultdict(list)
    masks = Mask.objects.filter(
        instance__pair__sheet__replica=project.replica, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE
    )
    for pair_id, segmentation in masks.values_list("instance__pair", "segmentation"):
        drawn[pair_id].append(segmentation)
    matched: list[float] = []
    exhaustive = []
    pairs = Pair.objects.filter(sheet__replica=project.replica)
    for pair_id, image_id, category_id, is_exhaustive in pairs.values_list(
        "id", "sheet__image", "category", "exhaustive"
    ):
        scene = scenes[image_id]
        true = [each.segmentation for each in scene.ordinary(category_id)]
        found = []
        if true and drawn[pair_id]:
            ious = geometry.iou(drawn[pair_id], true, scene.width, scene.height)
            found = [iou for iou in ious[linear_sum_assignment(ious, maximize=True)].tolist() if iou >= 0.5]
        matched += found
        if is_exhaustive:
            exhaustive.append(len(found) == len(true) and scene.can_be_complete(category_id))
    negatives = Negative.objects.filter(sheet__replica=project.replica).values_list(
        "sheet__image", "category"
    )
    in_project = [scenes[image_id] for image_id in project.sheets.values_list("image", flat=True)]
    objects = sum(len(scene.ordinary(category_id)) for scene in in_project for category_id in scene.objects)
    return replace(
        _of_matches(matched, objects, sum(map(len, drawn.values()))),
        negatives=len(negatives),
        false_negatives=sum(category_id in scenes[image_id].objects for image_id, category_id in negatives),
        exhaustive=len(exhaustive),
        false_exhaustive=exhaustive.count(False),
    )


def score_scenes(project: Project, scenes: Mapping[int, Scene]) -> Score:
    """On whole outlines, whatever their names."""
    images = dict(project.sheets.values_list("id", "image"))
    drawn = scenes_of(list(project.sheets.filter(layered=True).values_list("id", flat=True)))
    matched: list[float] = []
    orders = []
    for sheet_id, regions in drawn.items():
        scene = scenes[images[sheet_id]]
        if not regions or not scene.regions:
            continue
        true, made = ([region.segmentation for region in each] for each in (scene.regions, regions))
        ious = geometry.iou(true, made, scene.width, scene.height)
        depths = {
            row: column
            for row, column in zip(*linear_sum_assignment(ious, maximize=True), strict=True)
            if ious[row, column] >= 0.5
        }
        matched += [float(ious[pair]) for pair in depths.items()]
        orders += [
            depths[near] < depths[far]
            for near, far in overlaps(scene.regions, scene.width, scene.height)
            if {near, far} <= set(depths)
        ]
    objects, masks = sum(len(scenes[id].regions) for id in images.values()), sum(map(len, drawn.values()))
    return replace(_of_matches(matched, objects, masks), depth_accuracy=_share(int(sum(orders)), len(orders)))


def _of_matches(matched: list[float], objects: int, masks: int) -> Score:
    return Score(
        objects=objects,
        masks=masks,
        precision=_share(len(matched), masks),
        recall=_share(len(matched), objects),
        recall_at_95=_share(sum(iou >= 0.95 for iou in matched), objects),
        mean_iou=_share(sum(matched), len(matched)),
    )


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
