"""Writing a batch of images' imported content, in a few statements. The caller holds the sheets' locks."""

from dataclasses import dataclass, field

from django.utils import timezone
from msgspec.json import encode

from annotation.formats import AnnotationRecord, Content
from annotation.layering import store_scenes
from annotation.matching import Matches
from annotation.models import Instance, Mask, Negative, Pair, Sheet
from pipeline.database import sql
from pipeline.database.bulk import insert
from pipeline.models import Project
from pipeline.models.drafts import SceneFromFile
from pipeline.stages.drawn import from_file

Point = tuple[float, float]
# Sheets, some of them unsaved, and what the file says of each.
Taken = list[tuple[Sheet, Content]]
NOWHERE: Point = (0, 0)


@dataclass(slots=True, eq=False)
class _Pair:
    sheet: int
    category: int
    at: Point
    exhaustive: bool | None


@dataclass
class _Rows:
    pairs: list[_Pair] = field(default_factory=list)
    # Sheets and categories.
    negatives: list[tuple[int, int]] = field(default_factory=list)
    outlined: list[tuple[_Pair, AnnotationRecord]] = field(default_factory=list)
    # Each stands for an object whose record was refused.
    failed: list[_Pair] = field(default_factory=list)


def store(project: Project, taken: Taken, matches: Matches, *, federated: bool) -> None:
    """Give these untouched sheets their content, and finish them."""
    covered = set() if federated else matches.spoken_for(matches.categories)
    # Spotting passes over retired categories too. Bringing one back makes it unknown here.
    retired = set(project.categories.filter(retired=True).values_list("id", flat=True)) - covered
    through = 0 if federated else _searched_through(project, covered | retired)
    for sheet, content in taken:
        sheet.status = Sheet.Status.FINISHED
        sheet.searched_through = 0 if None in content.lost else through
        sheet.passed_over_retired_at = timezone.now() if retired else None
    contents = _saved(taken)
    rows = _Rows()
    for sheet, content in contents.items():
        listed = {each.category_id for each in content.objects} | set(content.image.neg_category_ids)
        known = matches.spoken_for(listed) if federated else covered
        _add_objects(rows, sheet, content, known, matches)
    _save(rows, Instance.Status.OUTLINED, Mask.Status.ACCEPTED)
    if scenes := {sheet: each.regions for sheet, each in contents.items() if each.regions is not None}:
        store_scenes(project, scenes)
        Pair.objects.filter(sheet__in=[sheet for sheet in scenes if contents[sheet].lost]).update(
            exhaustive=False
        )


def _saved(taken: Taken) -> dict[Sheet, Content]:
    sql.save([sheet for sheet, _ in taken])
    return dict(taken)


def store_drafts(project: Project, taken: Taken, matches: Matches) -> None:
    """Give these untouched sheets pending masks or scenes. Nothing else that the file says is believed."""
    pairs: dict[tuple[int, int], _Pair] = {}
    rows = _Rows()
    contents = _saved(taken)
    SceneFromFile.objects.bulk_create(
        from_file(sheet.id, content.regions)
        for sheet, content in contents.items()
        if content.regions is not None
    )
    for sheet, content in contents.items():
        for each in content.objects:
            key = sheet.id, matches.categories[each.category_id]
            rows.outlined.append((pairs.setdefault(key, _Pair(*key, each.point, None)), each))
    rows.pairs += pairs.values()
    # Workers' boxes are compared with these, to tell which drafts stand out.
    _save(rows, Instance.Status.PENDING, Mask.Status.PENDING, boxed="box" in project.stage_names)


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


def _add_objects(rows: _Rows, sheet: Sheet, content: Content, known: set[int], matches: Matches) -> None:
    """`known` are the categories of which the file would list every object."""
    pairs: dict[int, _Pair] = {}

    def pair_of(id: int, at: Point = NOWHERE) -> _Pair:
        category = matches.categories[id]
        if category not in pairs:
            pairs[category] = _Pair(sheet.id, category, at, category in known and None not in content.lost)
        return pairs[category]

    for record in content.objects:
        pair = pair_of(record.category_id, record.point)
        if record.iscrowd:
            pair.exhaustive = False
        rows.outlined.append((pair, record))
    for id in sorted(id for id in content.lost if id is not None):
        pair_of(id).exhaustive = False
        rows.failed.append(pair_of(id))
    for id in content.image.not_exhaustive_category_ids:
        if id in matches.categories:
            pair_of(id).exhaustive = False
    rows.pairs += pairs.values()
    absent = matches.spoken_for(content.image.neg_category_ids) - pairs.keys()
    rows.negatives += [(sheet.id, category) for category in sorted(absent)]


def _save(rows: _Rows, of_instances: Instance.Status, of_masks: Mask.Status, *, boxed: bool = False) -> None:
    insert(Negative, ["sheet_id", "category_id"], rows.negatives)
    pair_ids = insert(
        Pair,
        ["sheet_id", "category_id", "x", "y", "exhaustive"],
        [(pair.sheet, pair.category, *pair.at, pair.exhaustive) for pair in rows.pairs],
        status=Pair.Status.CONFIRMED.value,
    )
    id_of = dict(zip(rows.pairs, pair_ids, strict=True))
    outlined = [
        (id_of[pair], *each.point, encode(each.bbox).decode() if boxed else None)
        for pair, each in rows.outlined
    ]
    instance_ids = insert(Instance, ["pair_id", "x", "y", "box"], outlined, status=of_instances.value)
    failed = [(id_of[pair], *NOWHERE) for pair in rows.failed]
    insert(Instance, ["pair_id", "x", "y"], failed, status=Instance.Status.FAILED.value)
    insert(
        Mask,
        ["instance_id", "segmentation", "area", "bbox", "crowd"],
        [
            (id, each.text.decode(), each.area, encode(each.bbox).decode(), bool(each.iscrowd))
            for id, (_, each) in zip(instance_ids, rows.outlined, strict=True)
        ],
        kind=Mask.Kind.VISIBLE.value,
        status=of_masks.value,
        round=0,
    )
