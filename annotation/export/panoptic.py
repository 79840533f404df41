"""COCO panoptic: a PNG for each image, in which every pixel belongs to one segment or is void."""

import numpy as np
from numpy.typing import NDArray

from annotation.export.background import why_unfinished
from annotation.export.base import Fields
from annotation.export.layout import JsonFormat
from annotation.export.rows import CategoryRow, MaskRow, SheetRow
from annotation.geometry.raster import area_of
from annotation.scenes import Region, owners

# Odd, so that its multiples differ in their last 24 bits, and large, so that neighbours differ in colour.
SPREAD = 0x9E3779


class Panoptic(JsonFormat):
    title = "COCO panoptic"
    summary = "One PNG for each finished image, in which every pixel has one owner or is void."
    needs_jpeg = True

    def why_incomplete(self, sheet: SheetRow) -> str | None:
        """Void is unknown, not background, so an object that has no mask misleads nobody."""
        return why_unfinished(sheet)

    def category_fields(self, category: CategoryRow) -> Fields:
        fields = {"isthing": int(not category.stuff), "color": _colour(_id(category.number))}
        return super().category_fields(category) | fields

    def write(self, sheet: SheetRow, file_name: str) -> None:
        from scipy.ndimage import find_objects

        masks = self._nearest_first(sheet.masks)
        rles = [mask.rle(sheet.image) for mask in masks]
        owner = owners([Region("", False, rle) for rle in rles], sheet.image.width, sheet.image.height)
        areas = np.bincount(owner.ravel("K"), minlength=len(masks) + 1).tolist()
        boxes = find_objects(owner)
        segments: dict[object, Fields] = {}
        palette = np.zeros((len(masks) + 1, 3), np.uint8)
        for place, (mask, rle) in enumerate(zip(masks, rles, strict=True), 1):
            if not areas[place]:
                self.not_held["masks left out, as others cover them"] += 1
                continue
            self.not_held["masks that lost pixels to an overlap"] += areas[place] < area_of(rle)
            stuff = self._is_stuff(mask)
            if mask.depth and mask.stuff != stuff:
                self.not_held["regions that follow their category in being thing or stuff"] += 1
            # The evaluator honours only one crowd region for each category.
            key = (mask.category, mask.crowd) if stuff or mask.crowd else place
            self.not_held["stuff or crowd masks merged into another of their category"] += key in segments
            new = {"id": _id(len(segments) + 1), "category_id": mask.category, "iscrowd": int(mask.crowd)}
            segment = segments.setdefault(key, new)
            _grow(segment, areas[place], *boxes[place - 1])
            palette[place] = _colour(segment["id"])
        self.masks += len(segments)
        picture: NDArray[np.uint8] = palette.take(owner, axis=0)
        self.write_annotation(
            {"file_name": self.write_picture(file_name, picture), "segments_info": list(segments.values())}
        )

    def _nearest_first(self, masks: list[MaskRow]) -> list[MaskRow]:
        """Things, then crowds, then stuff, each smallest first. Those with a depth swap places to obey it."""
        ranked = sorted(masks, key=lambda mask: (self._is_stuff(mask), mask.crowd, mask.area))
        by_depth = iter(sorted((mask for mask in masks if mask.depth), key=lambda mask: mask.depth or 0))
        return [next(by_depth) if mask.depth else mask for mask in ranked]

    def _is_stuff(self, mask: MaskRow) -> bool:
        return self.categories[mask.category - 1].stuff


def _grow(segment: Fields, area: int, rows: slice, columns: slice) -> None:
    """Add pixels, which span these rows and columns, to a segment's area and box."""
    x, y, width, height = segment.get("bbox", (columns.start, rows.start, 0, 0))
    left, top = min(x, columns.start), min(y, rows.start)
    segment["area"] = segment.get("area", 0) + area
    segment["bbox"] = [left, top, max(x + width, columns.stop) - left, max(y + height, rows.stop) - top]


def _id(number: int) -> int:
    return number * SPREAD % 2**24


def _colour(id: int) -> list[int]:
    return list(id.to_bytes(3, "little"))
