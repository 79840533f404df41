"""Making panoptic predictions out of scored, overlapping instances and a semantic map."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Picture

from annotation.errors import InputError, blaming
from annotation.formats.pictures import open_labels
from annotation.geometry.raster import Pixels, Rle, bbox_of, encoded, pixels_of
from annotation.progress import OnProgress, unwatched
from annotation.scoring.detections import RESULTS, Result
from annotation.scoring.files import (
    Category,
    Id,
    Image,
    by_stem,
    check_size,
    image_named,
    keyed,
    read_json,
    stem_of,
)
from annotation.scoring.masks import areas_of, as_rle
from annotation.scoring.panoptic import things_among
from annotation.sources import Source


@dataclass(frozen=True)
class Rules:
    min_score: float = 0.5
    # The share of an instance that must be left after better ones have taken their pixels.
    min_remaining: float = 0.5
    min_stuff_area: int = 0


class _Listing(msgspec.Struct):
    images: list[Image]
    categories: list[Category]


class _Semantic(Result, gc=False):
    score: float = 1


# A score, a category and a mask.
Scored = tuple[float, int, Rle]


def merged(
    instances: list[Scored], semantic: NDArray[Any], stuff: Collection[int], rules: Rules
) -> tuple[NDArray[np.uint32], list[dict[str, Any]]]:
    """One image's segment ids and their records. `semantic` has a category's id for each pixel."""
    height, width = semantic.shape
    ids = np.zeros((height, width), "<u4")
    segments: list[dict[str, Any]] = []

    def add(category: int, pixels: Pixels, least: float) -> None:
        free = pixels & (ids == 0)
        if (area := int(np.count_nonzero(free))) and area >= least:
            ids[free] = id = len(segments) + 1
            box = bbox_of(encoded(free))
            segments.append({"id": id, "category_id": category, "iscrowd": 0, "area": area, "bbox": box})

    for score, category, rle in sorted(instances, key=lambda instance: -instance[0]):
        if score >= rules.min_score:
            pixels = pixels_of(rle, width, height)
            add(category, pixels, rules.min_remaining * np.count_nonzero(pixels))
    for category in np.unique(semantic).tolist():
        if category in stuff:
            add(category, semantic == category, rules.min_stuff_area)
    return ids, segments


def merge_files(
    listing_path: Path,
    instances_path: Path,
    semantic_path: Path,
    out: Path,
    rules: Rules,
    on_progress: OnProgress = unwatched,
) -> dict[str, int]:
    """Write `out` and a folder of PNGs named like it. Either both appear whole, or neither does."""
    if out.suffix.lower() != ".json":
        raise InputError(f"{out} must end in .json. Its PNGs go in a folder of the same name.")
    for place in (out, out.with_suffix("")):
        if place.exists():
            raise InputError(f"{place} exists already. Choose another name.")
    listing: _Listing = read_json(listing_path, _Listing, "a list of panoptic images and categories")
    with blaming(listing_path.name):
        things = things_among(listing.categories)
        images = keyed(((image.id, image) for image in listing.images), "image with the id")
        stems = keyed(
            ((stem_of(each.file_name or str(each.id)), each) for each in listing.images), "image named"
        )
    known = {category.id for category in listing.categories}
    instances = _by_image(instances_path, Result, images, things, "a thing")
    in_json = semantic_path.suffix.lower() == ".json"
    regions = _by_image(semantic_path, _Semantic, images, known, "a category") if in_json else {}
    maps = {} if in_json else by_stem(semantic_path)
    out.parent.mkdir(parents=True, exist_ok=True)
    annotations: list[dict[str, Any]] = []
    with TemporaryDirectory(dir=out.parent) as scratch:
        (folder := Path(scratch, "pictures")).mkdir()
        for stem, image in stems.items():
            with blaming(f"{semantic_path.name}: {stem}"):
                semantic = (
                    _painted(regions[image.id], image) if in_json else _map(maps.get(stem.casefold()), image)
                )
            ids, segments = merged(instances[image.id], semantic, known - things, rules)
            Picture.fromarray(ids[..., None].view(np.uint8)[..., :3]).save(folder / f"{stem}.png")
            annotations.append({"image_id": image.id, "file_name": f"{stem}.png", "segments_info": segments})
            on_progress(len(annotations), len(stems))
        original = read_json(listing_path, dict[str, msgspec.Raw], "a JSON object")
        document = {key: original[key] for key in ("images", "categories")} | {"annotations": annotations}
        Path(scratch, "json").write_bytes(msgspec.json.encode(document))
        folder.rename(out.with_suffix(""))
        Path(scratch, "json").rename(out)
    written = [segment["category_id"] in things for each in annotations for segment in each["segments_info"]]
    return {"images": len(annotations), "things": sum(written), "stuff": len(written) - sum(written)}


def _by_image(
    path: Path, record: type[Result], images: dict[Id, Image], categories: set[int], kind: str
) -> dict[Id, list[Scored]]:
    found = defaultdict(list)
    for place, each in enumerate(read_json(path, list[record], RESULTS)):  # type: ignore[valid-type]
        with blaming(f"{path.name}: result [{place}]"):
            if each.category_id not in categories:
                raise InputError(f"Its category_id, {each.category_id}, is not {kind} of the truth.")
            rle = as_rle(each.segmentation, image_named(each.image_id, images))
            areas_of([rle], lambda _: "segmentation")
        found[each.image_id].append((each.score, each.category_id, rle))
    return found


def _painted(regions: list[Scored], image: Image) -> NDArray[np.int64]:
    if not image.width or not image.height:
        raise InputError("The truth gives no width and height for it.")
    semantic = np.full((image.height, image.width), -1)
    for _, category, rle in sorted(regions, key=lambda region: region[0]):
        semantic[pixels_of(rle, image.width, image.height)] = category
    return semantic


def _map(source: Source | None, image: Image) -> NDArray[Any]:
    if source is None:
        raise InputError("There is no semantic map of that name.")
    semantic = np.asarray(open_labels(source))
    if semantic.ndim != 2:
        raise InputError("It is in colour. Each pixel must be one number, a category's id.")
    check_size(semantic.shape, (image.height, image.width))
    return semantic
