"""Writing a batch of images' imported content, in a few statements. The caller holds the sheets' locks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import shapely
from msgspec.json import encode

from annotation.formats import AnnotationRecord, Content
from annotation.geometry import Segmentation
from annotation.geometry.raster import point_in
from annotation.layering import store_scenes
from annotation.matching import Matches
from annotation.models import Instance, Mask, Negative, Pair, Sheet
from pipeline import sql
from pipeline.importing.bulk import insert
from pipeline.models import Project

Point = tuple[float, float]
NOWHERE: Point = (0, 0)


@dataclass(slots=True, eq=False)
class _Pair:
    sheet: int
    category: int
    at: Point
    exhaustive: bool


@dataclass
class _Rows:
    pairs: list[_Pair] = field(default_factory=list)
    # Sheets and categories.
    negatives: list[tuple[int, int]] = field(default_factory=list)
    outlined: list[tuple[_Pair, Point, AnnotationRecord]] = field(default_factory=list)
    # Each stands for an object whose record was refused.
    failed: list[_Pair] = field(default_factory=list)


def store(project: Project, contents: Mapping[Sheet, Content], matches: Matches, *, federated: bool) -> None:
    """Give these untouched sheets their content, and finish them."""
    covered = set() if federated else matches.spoken_for(matches.categories)
    through = 0 if federated else _searched_through(project, covered)
    points = iter(
        _points_in([each.segmentation for content in contents.values() for each in content.objects])
    )
    rows = _Rows()
    for sheet, content in contents.items():
        sheet.status = Sheet.Status.FINISHED
        sheet.searched_through = 0 if None in content.lost else through
        listed = {each.category_id for each in content.objects} | set(content.image.neg_category_ids)
        known = matches.spoken_for(listed) if federated else covered
        _add_objects(rows, sheet, content, [next(points) for _ in content.objects], known, matches)
    sql.save(list(contents))
    _save(rows)
    if scenes := {sheet: each.regions for sheet, each in contents.items() if each.regions is not None}:
        store_scenes(project, scenes)
        Pair.objects.filter(sheet__in=[sheet for sheet in scenes if contents[sheet].lost]).update(
            exhaustive=False
        )


def _searched_through(project: Project, covered: set[int]) -> int:
    """The highest number up to which the file covers every category."""
    through = 0
    for id, merged_into, number in project.categories.order_by("number").values_list(
        "id", "merged_into", "number"
    ):
        if (merged_into or id) not in covered:
            break
        through = number
    return through


def _add_objects(
    rows: _Rows, sheet: Sheet, content: Content, points: Sequence[Point], known: set[int], matches: Matches
) -> None:
    """`known` are the categories of which the file would list every object."""
    pairs: dict[int, _Pair] = {}

    def pair_of(id: int, at: Point = NOWHERE) -> _Pair:
        category = matches.categories[id]
        if category not in pairs:
            pairs[category] = _Pair(sheet.id, category, at, category in known and None not in content.lost)
        return pairs[category]

    for record, point in zip(content.objects, points, strict=True):
        pair = pair_of(record.category_id, point)
        if record.iscrowd:
            pair.exhaustive = False
        rows.outlined.append((pair, point, record))
    for id in sorted(id for id in content.lost if id is not None):
        pair_of(id).exhaustive = False
        rows.failed.append(pair_of(id))
    for id in content.image.not_exhaustive_category_ids:
        if id in matches.categories:
            pair_of(id).exhaustive = False
    rows.pairs += pairs.values()
    absent = matches.spoken_for(content.image.neg_category_ids) - pairs.keys()
    rows.negatives += [(sheet.id, category) for category in sorted(absent)]


def _save(rows: _Rows) -> None:
    insert(Negative, ["sheet_id", "category_id"], rows.negatives)
    pair_ids = insert(
        Pair,
        ["sheet_id", "category_id", "x", "y", "exhaustive"],
        [(pair.sheet, pair.category, *pair.at, pair.exhaustive) for pair in rows.pairs],
        status=Pair.Status.CONFIRMED.value,
    )
    id_of = dict(zip(rows.pairs, pair_ids, strict=True))
    outlined = [(id_of[pair], *at) for pair, at, _ in rows.outlined]
    instance_ids = insert(Instance, ["pair_id", "x", "y"], outlined, status=Instance.Status.OUTLINED.value)
    failed = [(id_of[pair], *NOWHERE) for pair in rows.failed]
    insert(Instance, ["pair_id", "x", "y"], failed, status=Instance.Status.FAILED.value)
    insert(
        Mask,
        ["instance_id", "segmentation", "area", "bbox", "crowd"],
        [
            (
                id,
                encode(each.segmentation).decode(),
                each.area,
                encode(each.bbox).decode(),
                bool(each.iscrowd),
            )
            for id, (_, _, each) in zip(instance_ids, rows.outlined, strict=True)
        ],
        kind=Mask.Kind.VISIBLE.value,
        status=Mask.Status.ACCEPTED.value,
        round=0,
    )


def _points_in(segmentations: Sequence[Segmentation]) -> list[Point]:
    """A point on each object. Polygons are done all at once, each by its longest ring."""
    rings = [max(each, key=len) for each in segmentations if isinstance(each, list)]
    inside = []
    if rings:
        corners = np.fromiter(chain.from_iterable(rings), np.float64).reshape(-1, 2)
        owners = np.repeat(np.arange(len(rings)), [len(ring) // 2 for ring in rings])
        polygons = shapely.polygons(shapely.linearrings(corners, indices=owners))
        inside = shapely.get_coordinates(shapely.point_on_surface(polygons)).tolist()
    found = iter(inside)
    return [next(found) if isinstance(each, list) else point_in(each) for each in segmentations]
