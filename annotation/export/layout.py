"""The JSON layout that COCO and its relatives share: annotations, images, categories and licences."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec.json import encode

from annotation.export.base import Fields, Format
from annotation.export.rows import CategoryRow, SheetRow


class JsonFormat(Format):
    """Annotations go straight to the file. Images wait in a spool until the annotations end."""

    def __init__(self, path: Path, categories: list[CategoryRow], info: Fields, files: ExitStack) -> None:
        super().__init__(path, categories, info, files)
        self._out = files.enter_context(path.with_suffix(".json").open("wb"))
        self._spool = files.enter_context(TemporaryFile(dir=path.parent))  # noqa: SIM115
        self._annotations = self._image_id = 0
        self._out.write(b'{"info":%b,\n"annotations":[' % encode(info))

    def image_fields(self, sheet: SheetRow, file_name: str) -> Fields:
        return {}

    def category_fields(self, category: CategoryRow) -> Fields:
        return {"supercategory": category.supercategory}

    def add(self, sheet: SheetRow, file_name: str, image_id: int) -> None:
        self._image_id = image_id
        super().add(sheet, file_name, image_id)
        image = sheet.image
        fields = {"id": image_id, "file_name": file_name, "width": image.width, "height": image.height}
        fields |= self.image_fields(sheet, file_name)
        if image.name != file_name:
            fields["added_as"] = image.name
        if image.licence:
            fields["license"] = self.licences[image.licence]
        if image.credit:
            fields["credit"] = image.credit
        _append(self._spool, self.images, fields)

    def write_annotation(self, fields: Fields) -> None:
        """Write one on the image that is being added."""
        self._annotations += 1
        _append(self._out, self._annotations, {"id": self._annotations, "image_id": self._image_id, **fields})

    def finish(self, splits: dict[str, Format]) -> Fields:
        self._out.write(b'],\n"images":[')
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, self._out)
        self._out.write(b'],\n"categories":[')
        for category in self.categories:
            fields = {"id": category.number, "name": category.name, **self.category_fields(category)}
            _append(self._out, category.number, fields)
        licences = [{"id": number, **_licence(text)} for text, number in self.licences.items()]
        self._out.write(b'],\n"licenses":%b}\n' % encode(licences))
        return super().finish(splits)


def _licence(text: str) -> Fields:
    """An imported licence is stored as its name and then its address."""
    name, _, url = text.rpartition(" ")
    has_both = name and url.startswith(("http://", "https://"))
    return {"name": name, "url": url} if has_both else {"name": text, "url": ""}


def _append(file: IO[bytes], place: int, fields: Fields) -> None:
    """Write the next record of a list, whose places count from 1."""
    file.write(b",\n" if place > 1 else b"\n")
    file.write(encode(fields))
