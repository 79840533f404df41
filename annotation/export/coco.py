"""COCO reads whatever has no annotation as background, so it can hold only images that are fully known."""

from functools import cached_property

from msgspec import Raw

from annotation.export.background import Background
from annotation.export.layout import JsonFormat
from annotation.export.rows import SheetRow


class Coco(JsonFormat):
    title = "COCO instances"
    summary = "Masks and crowd regions, on the images where every object is known."

    def why_incomplete(self, sheet: SheetRow) -> str | None:
        return self._background.why_unknown(sheet)

    def write(self, sheet: SheetRow, file_name: str) -> None:
        for mask in sheet.masks:
            self.masks += 1
            self.write_annotation(
                {
                    "category_id": mask.category,
                    "area": mask.area,
                    "bbox": Raw(mask.bbox),
                    "iscrowd": int(mask.crowd),
                    "segmentation": mask.rle(sheet.image)
                    if mask.crowd and not mask.is_rle
                    else Raw(mask.segmentation),
                }
            )

    @cached_property
    def _background(self) -> Background:
        return Background(self.categories)
