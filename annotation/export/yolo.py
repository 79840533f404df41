"""YOLO segmentation: a text file for each image, with a class index and one ring on each row."""

from contextlib import ExitStack
from pathlib import Path, PurePosixPath

import numpy as np
import yaml
from msgspec.json import encode

from annotation.export.background import Background
from annotation.export.base import TRAIN, Fields, Format
from annotation.export.rows import CategoryRow, MaskRow, SheetRow
from annotation.geometry.polygons import one_ring, rings_of

# Steps across the image: enough to place a vertex within a hundredth of a pixel in the largest image.
STEPS = 10**7
# ultralytics passes over an image with a shorter side.
SHORTEST_SIDE = 10


class Yolo(Format):
    title = "YOLO segmentation"
    summary = "Polygons for ultralytics, on the images where every object has its own mask."

    def __init__(self, path: Path, categories: list[CategoryRow], info: Fields, files: ExitStack) -> None:
        super().__init__(path, categories, info, files)
        self._root, self._info = path.parent, info
        self._split = path.name if "split" in info else TRAIN
        self.photo_folder = f"images/{self._split}"
        self._labels = self._root / "labels" / self._split
        self._labels.mkdir(parents=True)
        self._background = Background(categories, holds_crowds=False)

    def why_incomplete(self, sheet: SheetRow) -> str | None:
        return self._background.why_unknown(sheet)

    def write(self, sheet: SheetRow, file_name: str) -> None:
        image, masks = sheet.image, sheet.masks
        size = np.array([image.width, image.height])
        rows = [self._row(mask, size) for mask in masks if not mask.crowd]
        self.masks += len(rows)
        self.not_held["crowd regions left out"] += len(masks) - len(rows)
        self.not_held["images whose licence and credit YOLO’s own files cannot hold"] += bool(
            image.licence or image.credit
        )
        self.not_held[f"images under {SHORTEST_SIDE} pixels a side, which ultralytics passes over"] += (
            min(image.width, image.height) < SHORTEST_SIDE
        )
        stem = PurePosixPath(file_name).stem
        self.not_held["images renamed, with no record of the name they were added under"] += (
            stem != PurePosixPath(image.name).stem
        )
        (self._labels / f"{stem}.txt").write_bytes(b"".join(rows))

    def _row(self, mask: MaskRow, size: np.ndarray) -> bytes:
        rings = rings_of(mask.parsed())
        self.not_held["RLE masks traced as polygons"] += mask.is_rle
        self.not_held["masks whose parts were joined by bridges of no width"] += len(rings) > 1
        # Upwards, as COCO's rasteriser breaks ties, so that the ring keeps its pixels.
        points = np.ceil(np.reshape(one_ring(rings), (-1, 2)) * STEPS / size).clip(0, STEPS) / STEPS
        return b"%d %b\n" % (mask.category - 1, encode(points.ravel().tolist())[1:-1].replace(b",", b" "))

    def finish(self, splits: dict[str, Format]) -> Fields:
        if self._split == TRAIN:
            self._write_settings(splits)
        return super().finish(splits)

    def _write_settings(self, splits: dict[str, Format]) -> None:
        """With no `path`, ultralytics starts from the file's own folder, so the export can be moved."""
        settings: Fields = {TRAIN: self.photo_folder, "val": self.photo_folder}
        settings |= {name: writer.photo_folder for name, writer in splits.items() if name and writer.images}
        note = ""
        if settings["val"] == self.photo_folder:
            note = "# No images are held out: val is the training set, so its scores flatter a model.\n"
        settings["names"] = {category.number - 1: category.name for category in self.categories}
        settings["info"] = {key: value for key, value in self._info.items() if key != "split"}
        (self._root / "data.yaml").write_bytes((note + yaml.safe_dump(settings, sort_keys=False)).encode())
