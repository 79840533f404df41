"""One pass over a snapshot, which counts everything and keeps samples for the costly measures."""

import heapq
from collections import Counter
from random import Random

import msgspec
from django.db.models import Sum

from annotation.export.lvis import frequency
from annotation.export.rows import SheetRow
from annotation.export.snapshot import Snapshot
from annotation.measures.shapes import relative_size
from annotation.models import Sheet
from pipeline.background.reporting import OnStep
from pipeline.models import Answer
from pipeline.report.values import COUNTS, GRID, SHARES, CategoryCount, Report, Spread, spread

SAMPLED_IMAGES, SAMPLED_PHOTOS, SAMPLED_SCENES = 1000, 30, 200
GROWTH_STEPS = 20


class Sample:
    """A random few of the sheets that it is offered. Those with no mask only fill what room is left."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._random = size, Random(seed)
        self._heap: list[tuple[bool, float, int, SheetRow]] = []

    def offer(self, sheet: SheetRow, *, masked: bool) -> None:
        push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
        push(self._heap, (masked, self._random.random(), sheet.image.id, sheet))

    def sheets(self) -> list[SheetRow]:
        return [entry[-1] for entry in self._heap]


class ReportCounts:
    """Add each of the snapshot's sheets, read with their scenes. `finish` needs the snapshot no longer."""

    def __init__(self, snapshot: Snapshot, seed: int) -> None:
        self._snapshot, self._seed = snapshot, seed
        self._totals: Counter[str] = Counter()
        # Images, by how many instances and categories they hold.
        self._instance_counts: Counter[int] = Counter()
        self._category_counts: Counter[int] = Counter()
        # By category number.
        self._instances: Counter[int] = Counter()
        self._images: Counter[int] = Counter()
        self._training_images: Counter[int] = Counter()
        self._sizes, self._size_sum = [0] * len(SHARES), 0.0
        self._centres = [[0] * GRID for _ in range(GRID)]
        self._masked = Sample(SAMPLED_IMAGES, seed)
        self._photos = Sample(SAMPLED_PHOTOS, seed)
        self._scenes = Sample(SAMPLED_SCENES, seed)
        self._drawing_seconds = _drawing_seconds(snapshot)

    def add(self, sheet: SheetRow, *, training: bool = True) -> None:
        masks = sheet.masks
        present = [pair for pair in sheet.pairs if pair.masks]
        self._instance_counts[len(masks)] += 1
        self._category_counts[len(present)] += 1
        self._totals["finished"] += sheet.status == Sheet.Status.FINISHED
        for pair in present:
            crowds = sum([mask.crowd for mask in pair.masks])
            self._totals["crowds"] += crowds
            self._instances[pair.category] += len(pair.masks)
            self._images[pair.category] += 1
            self._training_images[pair.category] += training and crowds < len(pair.masks)
        width, height = sheet.image.width, sheet.image.height
        for mask in masks:
            size = relative_size(mask.area, width, height)
            self._size_sum += size
            self._sizes[_cell(size, len(SHARES))] += 1
            left, top, across, down = msgspec.json.decode(mask.bbox)
            row, column = _cell((top + down / 2) / height, GRID), _cell((left + across / 2) / width, GRID)
            self._centres[row][column] += 1
        if masks:
            self._masked.offer(sheet, masked=True)
        if sheet.image.file:
            self._photos.offer(sheet, masked=bool(masks))
        if sheet.regions:
            self._totals.update(scenes=1, regions=len(sheet.regions))
            self._scenes.offer(sheet, masked=True)
            if seconds := self._drawing_seconds.get(sheet.image.id):
                self._totals.update(milliseconds=round(1000 * seconds), timed=len(sheet.regions))

    def finish(self, progress: OnStep) -> Report:
        from annotation.measures.growth import expected_categories
        from pipeline.report import samples

        snapshot, totals = self._snapshot, self._totals
        images, instances = self._instance_counts.total(), self._instances.total()
        steps = sorted({images * step // GROWTH_STEPS for step in range(GROWTH_STEPS + 1)})
        amodal = None
        if totals["scenes"]:
            pace = totals["milliseconds"] / 1000 / totals["timed"] if totals["timed"] else None
            amodal = samples.amodal(
                self._scenes.sheets(), totals["scenes"], totals["regions"], pace, progress
            )
        return Report(
            name=snapshot.name,
            simulated=snapshot.simulated,
            seed=self._seed,
            images=images,
            finished_images=totals["finished"],
            images_with_masks=images - self._instance_counts[0],
            instances=instances,
            crowd_regions=totals["crowds"],
            categories=len(self._instances),
            vocabulary=sum(not (each.merged_into or each.retired) for each in snapshot.categories),
            instances_per_image=instances / max(images, 1),
            categories_per_image=self._images.total() / max(images, 1),
            most_instances=max(self._instance_counts, default=0),
            instance_counts=spread(self._instance_counts, COUNTS),
            category_counts=spread(self._category_counts, COUNTS),
            by_category=self._by_category(),
            category_growth=[
                (n, round(expected_categories(list(self._images.values()), images, n), 2)) for n in steps
            ],
            relative_size=Spread(self._size_sum / instances if instances else None, [*SHARES], self._sizes),
            centres=[[round(n / max(instances, 1), 7) for n in row] for row in self._centres],
            shapes=samples.shapes(self._masked.sheets(), self._seed, progress),
            photos=samples.photos(self._photos.sheets(), progress),
            amodal=amodal,
        )

    def _by_category(self) -> list[CategoryCount]:
        counts = [
            CategoryCount(
                each.name,
                self._instances[each.number],
                self._images[each.number],
                each.frequency or frequency(self._training_images[each.number]),
            )
            for each in self._snapshot.categories
            if each.number in self._instances
        ]
        return sorted(counts, key=lambda each: -each.instances)


def _cell(share: float, cells: int) -> int:
    return int(share * cells) if 0 <= share < 1 else 0 if share < 0 else cells - 1


def _drawing_seconds(snapshot: Snapshot) -> dict[int, float]:
    """The time spent on each image's scene, redrawing included."""
    image = "question__sheet__image"
    answers = Answer.objects.filter(
        question__stage="scene", question__sheet__replica=snapshot.replica_id, counted=True
    )
    return dict(snapshot.rows(answers.values(image).annotate(spent=Sum("seconds")), image, "spent"))
