"""The JSON layout that COCO and LVIS share, written one image at a time."""

import shutil
from abc import ABC, abstractmethod
from collections import Counter
from typing import IO, Any

from msgspec import Raw
from msgspec.json import encode

from annotation.export.snapshot import CategoryRow, ImageRow, MaskRow, SheetRow

Fields = dict[str, Any]


class Format(ABC):
    """What one format adds to the shared layout, and what it cannot hold."""

    def __init__(self, categories: list[CategoryRow]) -> None:
        self.categories = categories

    @abstractmethod
    def why_incomplete(self, sheet: SheetRow) -> str | None:
        """Why this image would mislead the format's readers, if it would."""

    @abstractmethod
    def image_fields(self, sheet: SheetRow, file_name: str) -> Fields: ...

    @abstractmethod
    def mask_fields(self, mask: MaskRow, image: ImageRow) -> Fields | None:
        """None where the format cannot hold the mask."""

    @abstractmethod
    def category_fields(self, category: CategoryRow, image_count: int, instance_count: int) -> Fields: ...


class InstancesFile:
    """Annotations go straight to the file. Images wait in `spool` until the annotations end."""

    def __init__(self, out: IO[bytes], spool: IO[bytes], format: Format, info: Fields) -> None:
        self._out, self._spool, self._format = out, spool, format
        self._licences: dict[str, int] = {}
        self._images = self._annotations = self._left_out = 0
        self._image_counts: Counter[int] = Counter()
        self._instance_counts: Counter[int] = Counter()
        out.write(b'{"info":%b,\n"annotations":[' % encode(info))

    def add(self, sheet: SheetRow, file_name: str) -> None:
        self._images += 1
        _append(self._spool, self._images, self._image_fields(sheet, file_name))
        for pair in sheet.pairs:
            before = self._annotations
            for mask in pair.masks:
                self._add_mask(mask, sheet.image, pair.category)
            self._image_counts[pair.category] += self._annotations > before
            self._instance_counts[pair.category] += self._annotations - before

    def finish(self) -> Fields:
        """End the file, and count what it holds."""
        self._out.write(b'],\n"images":[')
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, self._out)
        self._out.write(b'],\n"categories":[')
        for category in self._format.categories:
            number = category.number
            fields = self._format.category_fields(
                category, self._image_counts[number], self._instance_counts[number]
            )
            _append(self._out, number, {"name": category.name, **fields})
        licences = [{"id": number, "name": name, "url": ""} for name, number in self._licences.items()]
        self._out.write(b'],\n"licenses":%b}\n' % encode(licences))
        numbers = {category.id: category.number for category in self._format.categories}
        return {
            "images": self._images,
            "annotations": self._annotations,
            "categories": len(numbers),
            "crowd_regions_left_out": self._left_out,
            "merged_categories": [
                {"id": category.number, "into": numbers[category.merged_into]}
                for category in self._format.categories
                if category.merged_into
            ],
            "licences": list(self._licences),
        }

    def _image_fields(self, sheet: SheetRow, file_name: str) -> Fields:
        image = sheet.image
        fields = {"file_name": file_name, "width": image.width, "height": image.height}
        fields |= self._format.image_fields(sheet, file_name)
        if image.name != file_name:
            fields["added_as"] = image.name
        if image.licence:
            fields["license"] = self._licences.setdefault(image.licence, len(self._licences) + 1)
        if image.credit:
            fields["credit"] = image.credit
        return fields

    def _add_mask(self, mask: MaskRow, image: ImageRow, category: int) -> None:
        fields = self._format.mask_fields(mask, image)
        if fields is None:
            self._left_out += 1
            return
        self._annotations += 1
        shared = {
            "image_id": self._images,
            "category_id": category,
            "area": mask.area,
            "bbox": Raw(mask.bbox),
        }
        _append(self._out, self._annotations, shared | fields)


def _append(file: IO[bytes], number: int, fields: Fields) -> None:
    """Write the next record of a list whose ids count from 1."""
    file.write(b",\n" if number > 1 else b"\n")
    file.write(encode({"id": number, **fields}))
