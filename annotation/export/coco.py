"""COCO reads whatever has no annotation as background, so it can hold only images that are fully known."""

from bisect import bisect_right
from functools import cached_property

import msgspec

from annotation.export.instances import Fields, Format
from annotation.export.snapshot import CategoryRow, ImageRow, MaskRow, PairRow, SheetRow
from annotation.geometry import rle_of
from annotation.models import Pair, Sheet


class Coco(Format):
    def why_incomplete(self, sheet: SheetRow) -> str | None:
        if sheet.status != Sheet.Status.FINISHED:
            return "not finished"
        known = sheet.negatives | {pair.category for pair in sheet.pairs if pair.exhaustive}
        later = range(bisect_right(self._numbers, sheet.searched_through), len(self._numbers))
        if any(self._numbers[place] not in known for place in later):
            return "not searched for a category that was added later"
        if not all(map(_is_covered, sheet.pairs)):
            return "may hold an object that has no mask"
        return None

    def image_fields(self, sheet: SheetRow, file_name: str) -> Fields:
        return {}

    def mask_fields(self, mask: MaskRow, image: ImageRow) -> Fields:
        if mask.crowd and not mask.is_rle:
            rle = rle_of(msgspec.json.decode(mask.segmentation), image.width, image.height)
            return {"iscrowd": 1, "segmentation": rle}
        return {"iscrowd": int(mask.crowd), "segmentation": msgspec.Raw(mask.segmentation)}

    def category_fields(self, category: CategoryRow, image_count: int, instance_count: int) -> Fields:
        return {"supercategory": category.supercategory}

    @cached_property
    def _numbers(self) -> list[int]:
        return [category.number for category in self.categories if not category.merged_into]


def _is_covered(pair: PairRow) -> bool:
    if pair.exhaustive or pair.status == Pair.Status.REFUTED:
        return True
    return any(mask.crowd for mask in pair.masks) and not pair.lacks_mask
