"""Synthetic files of any size, whose right import, export and score are known."""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.harness.shapes import ring_around

WIDTH, HEIGHT = 640, 480
OBJECTS, PREDICTIONS = 10, 44
COCO_CATEGORIES, LVIS_CATEGORIES = 80, 1230
# The predictions find every object of every other category, and rank their misses last.
EXPECTED_AP = 0.5
# Images this far apart have the same outlines.
LAYOUTS = 97


@cache
def _ring(layout: int, place: int) -> list[float]:
    """Five to a row. Objects fill the first two rows, and the third is background."""
    row, column = divmod(place, 5)
    return ring_around(60 + 120 * column + 0.37 * layout, 60 + 140 * row + 0.53 * layout)


def objects(images: int, categories: int) -> Iterator[tuple[int, int, list[float]]]:
    """The image, category and ring of each."""
    for image in range(1, images + 1):
        for place in range(OBJECTS):
            yield image, _category(image, place, categories), _ring(image % LAYOUTS, place)


def _category(image: int, place: int, categories: int) -> int:
    """An image has four. Places past its objects give other ones."""
    return (4 * image + (place % 4 if place < OBJECTS else place)) % categories + 1


def write_truth(path: Path, images: int, *, lvis: bool) -> None:
    from shapely import Polygon

    @cache
    def measured(*ring: float) -> dict[str, Any]:
        polygon = Polygon(zip(ring[::2], ring[1::2], strict=True))
        left, top, right, bottom = polygon.bounds
        return {"segmentation": [ring], "area": polygon.area, "bbox": [left, top, right - left, bottom - top]}

    def image(id: int) -> dict[str, Any]:
        absent = [_category(id, OBJECTS + n, categories) for n in range(8)]
        claims = {"neg_category_ids": absent, "not_exhaustive_category_ids": []} if lvis else {}
        return {"id": id, "file_name": f"{id}.jpg", "width": WIDTH, "height": HEIGHT, **claims}

    categories = LVIS_CATEGORIES if lvis else COCO_CATEGORIES
    head = {
        "images": [image(id) for id in range(1, images + 1)],
        "categories": [
            {"id": id, "name": f"thing {id}", **({"frequency": "rcf"[id % 3]} if lvis else {})}
            for id in range(1, categories + 1)
        ],
    }
    annotations = (
        {"id": id, "image_id": image, "category_id": category, **measured(*ring)}
        for id, (image, category, ring) in enumerate(objects(images, categories), 1)
    )
    _write_list(path, annotations, msgspec.json.encode(head)[:-1] + b',"annotations":', b"}")


def write_predictions(path: Path, images: int) -> None:
    from annotation.geometry import rle_of

    @cache
    def mask(layout: int, place: int) -> dict[str, Any]:
        return rle_of([_ring(layout, place)], WIDTH, HEIGHT)

    def prediction(image: int, place: int) -> dict[str, Any]:
        category = _category(image, place % (2 * OBJECTS), LVIS_CATEGORIES)
        found = place < OBJECTS and category % 2 == 1
        return {
            "image_id": image,
            "category_id": category,
            "segmentation": mask(image % LAYOUTS, place if found else OBJECTS + place % 5),
            "score": (500 * found + (31 * image + 17 * place) % 499 + 1) / 1000,
        }

    _write_list(path, (prediction(image + 1, n) for image in range(images) for n in range(PREDICTIONS)))


def _write_list(path: Path, records: Iterable[object], before: bytes = b"", after: bytes = b"") -> None:
    with path.open("wb") as file:
        file.write(before + b"[")
        for place, record in enumerate(records):
            file.write(b"," * bool(place) + msgspec.json.encode(record))
        file.write(b"]" + after)


def write_photos(folder: Path, count: int) -> None:
    """Clouds that all differ, with enough grain to weigh what COCO's photos do."""
    import numpy as np
    from PIL import Image, ImageChops

    random = np.random.default_rng(0)
    grain = Image.fromarray(random.integers(0, 36, (HEIGHT, WIDTH), np.uint8)).convert("RGB")
    folder.mkdir()
    for number in range(count):
        clouds = Image.fromarray(random.integers(0, 220, (12, 16, 3), np.uint8))
        file = io.BytesIO()
        ImageChops.add(clouds.resize((WIDTH, HEIGHT)), grain).save(file, "JPEG", quality=92)
        (folder / f"{number}.jpg").write_bytes(file.getvalue())
