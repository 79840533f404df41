"""Reading a whole dataset as it stood at one moment, a page at a time, without holding up any worker."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Category, Dataset, Instance, Mask, Negative, Pair, Replica, Sheet

PAGE = 200
BEGIN = {"postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "sqlite": "BEGIN DEFERRED"}


class CategoryRow(NamedTuple):
    id: int
    number: int
    name: str
    synset: str
    synonyms: list[str]
    definition: str
    supercategory: str
    merged_into: int | None


class ImageRow(NamedTuple):
    id: int
    name: str
    file: str
    lossy: bool
    publishable: bool
    width: int
    height: int
    licence: str
    credit: str


class MaskRow(NamedTuple):
    # JSON text, which most masks carry from the database to the file without being parsed.
    segmentation: str
    bbox: str
    area: float
    crowd: bool

    @property
    def is_rle(self) -> bool:
        return self.segmentation.startswith("{")


@dataclass(slots=True)
class PairRow:
    # The category's number.
    category: int
    status: str
    exhaustive: bool | None
    # Accepted visible masks only.
    masks: list[MaskRow] = field(default_factory=list)
    # Whether an object is known to be there, and has no accepted mask.
    lacks_mask: bool = False


@dataclass(slots=True)
class SheetRow:
    status: str
    searched_through: int
    image: ImageRow
    pairs: list[PairRow] = field(default_factory=list)
    # Category numbers.
    negatives: set[int] = field(default_factory=set)


class Snapshot:
    def __init__(self, dataset_id: int, connection: BaseDatabaseWrapper) -> None:
        self._connection = connection
        dataset = Dataset.objects.filter(pk=dataset_id)
        [(self.name, self.simulated, self.smallest_object)] = self._rows(
            dataset, "name", "simulated", "smallest_object"
        )
        categories = Category.objects.filter(dataset=dataset_id).order_by("number")
        self.categories = [CategoryRow(*row) for row in self._rows(categories, *CategoryRow._fields)]
        self._numbers = {category.id: category.number for category in self.categories}
        self._merged = {category.id for category in self.categories if category.merged_into}
        replicas = self._rows(Replica.objects.filter(dataset=dataset_id, exported=True), "id")
        self._sheets = Sheet.objects.filter(replica__in=[replica for (replica,) in replicas])
        counts = self._rows(self._sheets.values("replica").annotate(count=Count("id")), "count")
        self.image_count: int = sum(count for (count,) in counts)

    def sheets(self) -> Iterator[SheetRow]:
        """The exported replica, in the order in which its images were added."""
        last_image = 0
        while page := self._page_after(last_image):
            yield from page
            last_image = page[-1].image.id

    def _page_after(self, image_id: int) -> list[SheetRow]:
        page = self._sheets.filter(image__gt=image_id).order_by("image_id")[:PAGE]
        image_fields = [f"image__{name}" for name in ImageRow._fields]
        sheets = {
            sheet: SheetRow(status, searched_through, ImageRow(*image))
            for sheet, status, searched_through, *image in self._rows(
                page, "id", "status", "searched_through", *image_fields
            )
        }
        for sheet, category in self._rows(Negative.objects.filter(sheet__in=sheets), "sheet", "category"):
            if category not in self._merged:
                sheets[sheet].negatives.add(self._numbers[category])
        self._add_pairs(sheets)
        return list(sheets.values())

    def _add_pairs(self, sheets: dict[int, SheetRow]) -> None:
        pairs = {}
        found = Pair.objects.filter(sheet__in=sheets).order_by("id")
        for pair, sheet, category, *state in self._rows(
            found, "id", "sheet", "category", "status", "exhaustive"
        ):
            pairs[pair] = PairRow(self._numbers[category], *state)
            sheets[sheet].pairs.append(pairs[pair])
        unmasked = Instance.objects.filter(
            pair__sheet__in=sheets, status__in=[Instance.Status.PENDING, Instance.Status.FAILED]
        )
        for (pair,) in self._rows(unmasked, "pair"):
            pairs[pair].lacks_mask = True
        masks = Mask.objects.filter(
            instance__pair__sheet__in=sheets, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE
        ).order_by("id")
        as_text = [Cast(name, TextField()) for name in ("segmentation", "bbox")]
        for pair, *mask in self._rows(masks, "instance__pair", *as_text, "area", "crowd"):
            pairs[pair].masks.append(MaskRow(*mask))

    def _rows(self, queryset: QuerySet[Any], *columns: Any) -> Iterator[Any]:
        yield from (
            queryset.values_list(*columns).query.get_compiler(connection=self._connection).results_iter()
        )


@contextmanager
def take_snapshot(dataset: Dataset) -> Iterator[Snapshot]:
    if connections[DEFAULT_DB_ALIAS].in_atomic_block:
        # No other connection could see what the caller's transaction has written.
        yield Snapshot(dataset.pk, connections[DEFAULT_DB_ALIAS])
        return
    # A connection of its own leaves the caller free to write, as a job does to record its progress.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as connection:
        with connection.cursor() as cursor:
            cursor.execute(BEGIN[connection.vendor])
        yield Snapshot(dataset.pk, connection)
