"""LVIS is federated: each image says which categories are absent, and which are only partly outlined."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from msgspec import Raw

from annotation.export.base import TRAIN, Fields, Format
from annotation.export.layout import JsonFormat
from annotation.export.rows import CategoryRow, PairRow, SheetRow
from annotation.geometry import rings_of
from annotation.models import Pair

# Readers turn this into the photo's path, and some accept no other host. It is never fetched.
COCO_URL = "http://images.cocodataset.org/images/"


class Lvis(JsonFormat):
    title = "LVIS"
    summary = "Masks on every image, with the categories known to be absent or only partly outlined."

    def __init__(self, path: Path, categories: list[CategoryRow], info: Fields, files: ExitStack) -> None:
        super().__init__(path, categories, info, files)
        self._image_counts: Counter[int] = Counter()
        self._instance_counts: Counter[int] = Counter()
        self._training_counts = self._image_counts
        self._crowds = 0

    def why_incomplete(self, sheet: SheetRow) -> None:
        """What an LVIS file does not say is unknown, so no image can mislead."""

    def write(self, sheet: SheetRow, file_name: str) -> None:
        for pair in sheet.pairs:
            masks = [mask for mask in pair.masks if not mask.crowd]
            self.masks += len(masks)
            self._crowds += len(pair.masks) - len(masks)
            self._image_counts[pair.category] += bool(masks)
            self._instance_counts[pair.category] += len(masks)
            for mask in masks:
                rings = rings_of(mask.parsed()) if mask.is_rle else Raw(mask.segmentation)
                self.write_annotation(
                    {
                        "category_id": pair.category,
                        "area": mask.area,
                        "bbox": Raw(mask.bbox),
                        "segmentation": rings,
                    }
                )

    def finish(self, splits: dict[str, Format]) -> Fields:
        if isinstance(training := splits.get(TRAIN), Lvis):
            self._training_counts = training._image_counts
        return super().finish(splits) | {"crowd_regions_left_out": self._crowds}

    def image_fields(self, sheet: SheetRow, file_name: str) -> Fields:
        return {
            "coco_url": COCO_URL + file_name,
            "neg_category_ids": sorted(sheet.negatives),
            "not_exhaustive_category_ids": sorted(pair.category for pair in sheet.pairs if _is_partial(pair)),
        }

    def category_fields(self, category: CategoryRow) -> Fields:
        return {
            "synset": category.synset,
            "synonyms": category.synonyms or [category.name],
            "def": category.definition,
            "frequency": category.frequency or frequency(self._training_counts[category.number]),
            "image_count": self._image_counts[category.number],
            "instance_count": self._instance_counts[category.number],
        }


def _is_partial(pair: PairRow) -> bool:
    """Whether the category is there, and may have objects that get no mask. Readers allow it to have none."""
    if not pair.masks:
        return pair.exhaustive is False and pair.status == Pair.Status.CONFIRMED
    # A pile that is left out is objects without a mask, whatever the pair's flag says.
    return not pair.exhaustive or any(mask.crowd for mask in pair.masks)


def frequency(image_count: int) -> str:
    """Rare, common or frequent."""
    return "r" if image_count <= 10 else "c" if image_count <= 100 else "f"
