"""What every export format is: a writer that is handed one image at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from annotation.export.snapshot import CategoryRow, SheetRow
from annotation.models import Dataset

Fields = dict[str, Any]


class Format(ABC):
    """Writes one set of images. Its bytes follow from its arguments alone, with no clock and no query."""

    title: ClassVar[str]
    summary: ClassVar[str]
    # Whether it needs whole outlines and shared edges, which are otherwise not read.
    holds_scenes: ClassVar[bool] = False
    # Whether its readers look for every photo under the suffix ".jpg".
    needs_jpeg: ClassVar[bool] = False

    def __init__(self, path: Path, categories: list[CategoryRow], info: Fields, files: ExitStack) -> None:
        """`path` is the folder for pictures and, with a suffix, the main file. `files` gets all it opens."""
        self.path, self.categories = path, categories
        self.images = self.masks = self.pictures = 0
        self.licences: dict[str, int] = {}
        # What was dropped or changed, under words that can follow a number.
        self.not_held: Counter[str] = Counter()

    @classmethod
    def suits(cls, dataset: Dataset) -> bool:
        """Whether it is worth offering for this dataset."""
        return True

    @abstractmethod
    def why_incomplete(self, sheet: SheetRow) -> str | None:
        """Why this image would mislead the format's readers, if it would."""

    @abstractmethod
    def write(self, sheet: SheetRow, file_name: str) -> None:
        """Write the image that `add` has just counted."""

    def add(self, sheet: SheetRow, file_name: str) -> None:
        self.images += 1
        if sheet.image.licence:
            self.licences.setdefault(sheet.image.licence, len(self.licences) + 1)
        if sheet.layered and not self.holds_scenes:
            self.not_held["scenes written without their hidden parts and depth order"] += 1
        self.write(sheet, file_name)

    def finish(self) -> Fields:
        """End the files, and count what they hold."""
        numbers = {category.id: category.number for category in self.categories}
        return {
            "images": self.images,
            "annotations": self.masks,
            "categories": len(numbers),
            "pictures": self.pictures,
            "not_held": dict(sorted((+self.not_held).items())),
            "merged_categories": [
                {"id": category.number, "into": numbers[category.merged_into]}
                for category in self.categories
                if category.merged_into
            ],
            "licences": list(self.licences),
        }

    def write_picture(self, file_name: str, pixels: NDArray[np.uint8]) -> str:
        """Save grey or RGB pixels as a PNG with the stem of this photo, and return its name."""
        from PIL import Image

        name = f"{file_name.rpartition('.')[0]}.png"
        self.path.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(self.path / name, "PNG", compress_level=3)
        self.pictures += 1
        return name
