"""Reading a whole dataset as it stood at one moment, an image at a time, without holding up any worker."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.export.rows import CategoryRow, ImageRow, MaskRow, PairRow, RegionRow, SharedEdgeRow, SheetRow
from annotation.models import Category, Dataset, Instance, Mask, Negative, Pair, Replica, SharedEdge, Sheet

CHUNK = 1000
BEGIN = {"postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "sqlite": "BEGIN DEFERRED"}


def _without(retired: set[int], sheet: SheetRow) -> SheetRow:
    pairs = [pair for pair in sheet.pairs if pair.category in retired]
    sheet.retired["masks"] = sum(len(pair.masks) for pair in pairs)
    sheet.retired["exhaustive flags"] = sum(pair.exhaustive is not None for pair in pairs)
    sheet.retired["negatives"] = len(sheet.negatives & retired)
    sheet.retired["whole outlines"] = sum(region.category in retired for region in sheet.regions)
    sheet.pairs = [pair for pair in sheet.pairs if pair.category not in retired]
    sheet.negatives -= retired
    sheet.regions = [region for region in sheet.regions if region.category not in retired]
    return sheet


class ByImage:
    """Rows that arrive in order of image, handed out one image at a time."""

    def __init__(self, rows: Iterator[Any]) -> None:
        self._rows = rows
        self._next = next(rows, None)

    def take(self, image_id: int) -> Iterator[Any]:
        while self._next and self._next[0] == image_id:
            yield self._next[1:]
            self._next = next(self._rows, None)


class Snapshot:
    def __init__(self, dataset_id: int, connection: BaseDatabaseWrapper, cursors: ExitStack) -> None:
        self._connection, self._cursors = connection, cursors
        dataset = Dataset.objects.filter(pk=dataset_id)
        [(self.name, self.simulated, self.smallest_object)] = self.rows(
            dataset, "name", "simulated", "smallest_object"
        )
        categories = Category.objects.filter(dataset=dataset_id).order_by("number")
        # Numbers have no gaps, so a category's place here is its number less one.
        self.categories = [CategoryRow(*row) for row in self.rows(categories, *CategoryRow._fields)]
        replicas = Replica.objects.filter(dataset=dataset_id, exported=True).annotate(images=Count("sheets"))
        [(self.replica_id, self.image_count)] = list(self.rows(replicas, "id", "images")) or [(0, 0)]

    def sheets(self, *, scenes: bool = False) -> Iterator[SheetRow]:
        """The exported replica, in the order in which its images were added. Each table is read once."""
        sheets = self._with_scenes(self._sheets()) if scenes else self._sheets()
        retired = {category.number for category in self.categories if category.retired}
        return (_without(retired, sheet) for sheet in sheets) if retired else sheets

    def _sheets(self) -> Iterator[SheetRow]:
        numbers = {category.id: category.number for category in self.categories}
        merged = {category.id for category in self.categories if category.merged_into}
        negatives = self._stream(Negative.objects.all(), "sheet", "category")
        pairs = self._stream(
            Pair.objects.all(), "sheet", "id", "category", "status", "exhaustive", "witnesses"
        )
        unmasked = Instance.objects.filter(status__in=[Instance.Status.PENDING, Instance.Status.FAILED])
        lacking = self._stream(unmasked, "pair__sheet", "pair")
        accepted = Mask.objects.filter(status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE)
        as_text = [Cast(name, TextField()) for name in ("segmentation", "bbox")]
        mask_fields = [*as_text, "area", "crowd", "instance__depth", "instance__stuff"]
        masks = self._stream(accepted, "instance__pair__sheet", "instance__pair", *mask_fields)

        sheets = Sheet.objects.filter(replica=self.replica_id).order_by("image_id")
        image_fields = [*(f"image__{name}" for name in ImageRow._fields[:-1]), "image__fingerprint__group"]
        for status, searched_through, layered, *fields in self.rows(
            sheets, "status", "searched_through", "layered", *image_fields
        ):
            image = ImageRow(*fields)
            found = {
                pair: PairRow(numbers[category], *state) for pair, category, *state in pairs.take(image.id)
            }
            for (pair,) in lacking.take(image.id):
                found[pair].lacks_mask = True
            for pair, *mask in masks.take(image.id):
                found[pair].masks.append(MaskRow(found[pair].category, *mask))
            absent = {numbers[category] for (category,) in negatives.take(image.id) if category not in merged}
            yield SheetRow(status, searched_through, layered, image, list(found.values()), absent)

    def _with_scenes(self, sheets: Iterator[SheetRow]) -> Iterator[SheetRow]:
        amodal = Mask.objects.filter(
            status=Mask.Status.ACCEPTED, kind=Mask.Kind.AMODAL, instance__depth__isnull=False
        )
        of_instance = [f"instance__{name}" for name in ("depth", "pair__category__number", "stuff")]
        regions = self._stream(amodal, "instance__pair__sheet", *of_instance, "segmentation")
        edges = self._stream(
            SharedEdge.objects.all(), "nearer__pair__sheet", "nearer__depth", "farther__depth", "lines"
        )
        for sheet in sheets:
            rows = (RegionRow(*row) for row in regions.take(sheet.image.id))
            sheet.regions = sorted(rows, key=lambda row: row.depth)
            sheet.shared_edges = [SharedEdgeRow(*row) for row in edges.take(sheet.image.id)]
            yield sheet

    def _stream(self, queryset: QuerySet[Any], sheet: str, *columns: Any) -> ByImage:
        """The rows that hang from the exported replica, by way of the path `sheet`."""
        exported = queryset.filter(**{f"{sheet}__replica": self.replica_id}).order_by(
            f"{sheet}__image_id", "id"
        )
        return ByImage(self.rows(exported, f"{sheet}__image_id", *columns))

    def rows(self, queryset: QuerySet[Any], *columns: Any) -> Iterator[Any]:
        """Tuples of these columns from any table, as it stood at the snapshot's moment."""

        def rows() -> Generator[Any]:
            compiler = queryset.values_list(*columns).query.get_compiler(connection=self._connection)
            yield from compiler.results_iter(chunked_fetch=True, chunk_size=CHUNK)

        return self._cursors.enter_context(closing(rows()))


@contextmanager
def take_snapshot(dataset: Dataset) -> Iterator[Snapshot]:
    with ExitStack() as stack:
        connection = connections[DEFAULT_DB_ALIAS]
        # A connection of its own leaves the caller free to write, as a job does to record its progress.
        # It will not do inside the caller's transaction, whose writes no other connection can see.
        if not connection.in_atomic_block:
            connection = stack.enter_context(closing(connections.create_connection(DEFAULT_DB_ALIAS)))
            _execute(connection, BEGIN[connection.vendor])
        if connection.vendor == "postgresql":
            # Just after a large import the planner expects few rows, and picks quadratic joins.
            _execute(connection, "SET LOCAL enable_nestloop = off; SET LOCAL cursor_tuple_fraction = 1")
        yield Snapshot(dataset.pk, connection, stack)
        if connection.vendor == "postgresql":
            _execute(connection, "RESET enable_nestloop")


def _execute(connection: BaseDatabaseWrapper, statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
