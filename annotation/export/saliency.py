"""Salient objects: a PNG for each image, white on its masks and black elsewhere."""

from functools import cached_property

import numpy as np

from annotation.export.background import Background
from annotation.export.layout import JsonFormat
from annotation.export.rows import SheetRow
from annotation.geometry.raster import pixels_of
from annotation.models import Dataset


class Saliency(JsonFormat):
    title = "Saliency masks"
    summary = "One 8-bit PNG for each finished image, white where something stands out."

    @classmethod
    def suits(cls, dataset: Dataset) -> bool:
        """It cannot tell categories apart."""
        return dataset.categories.filter(merged_into=None, retired=False)[:2].count() == 1

    def why_incomplete(self, sheet: SheetRow) -> str | None:
        return self._background.why_unknown(sheet)

    def write(self, sheet: SheetRow, file_name: str) -> None:
        width, height, masks = sheet.image.width, sheet.image.height, sheet.masks
        salient = np.zeros((height, width), np.bool_, order="F")
        for mask in masks:
            salient |= pixels_of(mask.parsed(), width, height)
        self.masks += len(masks)
        if len(self.categories) > 1:
            self.not_held["masks written without their category"] += len(masks)
        self.not_held["crowd regions written as plain masks"] += sum(mask.crowd for mask in masks)
        name = self.write_picture(file_name, salient * np.uint8(255))
        self.write_annotation(
            {"file_name": name, "objects": len(masks), "area": int(np.count_nonzero(salient))}
        )

    @cached_property
    def _background(self) -> Background:
        return Background(self.categories)
