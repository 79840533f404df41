"""Near-duplicate screening: what it finds among real photos, and how long a large search takes."""

import io
import resource
import sys
import time
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer

from benchmarks.quality.panel import load_django
from crowdmask.cli.common import AsJson, report

if TYPE_CHECKING:
    from annotation.duplicates.fingerprints import Pixels

PHOTOS = Path(__file__).parents[2] / "shared/data/coco/images"
CHANGES = ("resized", "recompressed", "cropped", "all_three")


def altered(data: bytes, change: str, random: Random) -> bytes:
    from annotation.images.pixels import upright

    picture, quality = upright(data), 90
    if change in ("cropped", "all_three"):
        left, top, right, bottom = (random.choice([0, 0.1, random.uniform(0, 0.1)]) for _ in range(4))
        width, height = picture.size
        picture = picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
    if change in ("resized", "all_three"):
        scale = random.uniform(0.25, 1.25)
        picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
    if change in ("recompressed", "all_three"):
        quality = random.randint(15, 70)
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=quality)
    return out.getvalue()


def fingerprints(files: list[bytes]) -> "Pixels":
    import numpy as np

    from annotation.duplicates.fingerprints import SIDE, fingerprint

    return np.frombuffer(b"".join(map(fingerprint, files)), np.uint8).reshape(-1, SIDE, SIDE)


def synthetic(count: int) -> "Pixels":
    """Random clouds whose strength falls with frequency, as that of photos does."""
    import numpy as np
    from scipy.fft import idctn

    from annotation.duplicates.fingerprints import SIDE

    random, prints = np.random.default_rng(0), np.empty((count, SIDE, SIDE), np.uint8)
    strength = 400 / np.maximum(np.hypot(*np.indices((SIDE, SIDE))), 1) ** 1.2
    for part in np.array_split(prints, count // 2000 + 1):
        clouds = idctn(random.standard_normal(part.shape) * strength, axes=(1, 2), norm="ortho")
        part[:] = np.clip(clouds + 128, 0, 255)
    return prints


def screened(originals: "Pixels", copies: "Pixels", others: int = 0) -> tuple[float, int]:
    """The share of copies grouped with their originals, and the groups that mix different photos."""
    import numpy as np

    from annotation.duplicates.search import find_groups

    count = len(originals)
    prints = synthetic(2 * count + others)
    prints[: 2 * count] = np.concatenate([originals, copies])
    groups = find_groups(prints)
    right = sum(group[0] < count and group == [group[0], group[0] + count] for group in groups)
    return right / count, len(groups) - right


def duplicates(
    photos: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="A folder of JPEGs that all differ.")
    ] = PHOTOS,
    images: Annotated[int, typer.Option(min=0, help="How many fingerprints the large search has.")] = 164_000,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Screen photos and altered copies of them, alone and then among synthetic fingerprints."""
    files = [path.read_bytes() for path in sorted(photos.glob("*.jpg"))]
    if not files:
        raise typer.BadParameter(f"There is no .jpg file in {photos}.")
    load_django()
    random, originals = Random(seed), fingerprints(files)
    figures: dict[str, float] = {"photos": len(files), "false_groups": 0}
    for change in CHANGES:
        copies = fingerprints([altered(data, change, random) for data in files])
        figures[f"found_{change}"], false = screened(originals, copies)
        figures["false_groups"] += false
    figures["found"] = sum(figures[f"found_{change}"] for change in CHANGES) / len(CHANGES)
    started = time.perf_counter()
    fingerprints(files)
    figures["fingerprints_per_s"] = round(len(files) / (time.perf_counter() - started))
    started = time.perf_counter()
    found, false = screened(originals, copies, max(images - 2 * len(files), 0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures |= {
        "large_images": max(images, 2 * len(files)),
        "large_found": found,
        "large_false_groups": false,
        "large_s": round(time.perf_counter() - started, 1),
        "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
    }
    report(figures, "\n".join(f"{name:<22}{value:g}" for name, value in figures.items()), as_json)
