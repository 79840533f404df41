"""What every export format is: a writer that is handed one image at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from annotation.export.rows import CategoryRow, SheetRow
from annotation.models import Dataset

Fields = dict[str, Any]
TRAIN = "train"
SPLITS = (TRAIN, "val", "test")


class Format(ABC):
    """Writes one set of images. Its bytes follow from its arguments alone, with no clock and no query."""

    title: ClassVar[str]
    summary: ClassVar[str]
    # Whether it needs whole outlines and shared edges, which are otherwise not read.
    holds_scenes: ClassVar[bool] = False
    # Whether its readers look for every photo under the suffix ".jpg".
    needs_jpeg: ClassVar[bool] = False
    # Where its readers look for the photos.
    photo_folder = "images"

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

    def add(self, sheet: SheetRow, file_name: str, image_id: int) -> None:
        self.images += 1
        for what, number in sheet.retired.items():
            self.not_held[f"{what} left out, as their category is retired"] += number
        if sheet.image.licence:
            self.licences.setdefault(sheet.image.licence, len(self.licences) + 1)
        if sheet.layered and not self.holds_scenes:
            self.not_held["scenes written without their hidden parts and depth order"] += 1
        self.write(sheet, file_name)

    def finish(self, splits: dict[str, "Format"]) -> Fields:
        """End the files, and count what they hold. `splits` has every writer of the pass, this one too."""
        return {
            "images": self.images,
            "annotations": self.masks,
            "pictures": self.pictures,
            "not_held": dict(sorted((+self.not_held).items())),
        }

    def write_picture(self, file_name: str, pixels: NDArray[np.uint8]) -> str:
        """Save grey or RGB pixels as a PNG with the stem of this photo, and return its name."""
        from PIL import Image

        name = f"{file_name.rpartition('.')[0]}.png"
        self.path.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(self.path / name, "PNG", compress_level=3)
        self.pictures += 1
        return name
