"""Files in and out: whole commands, timed from start to exit, with their results checked."""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import msgspec
import typer

from benchmarks.files import samples
from benchmarks.harness.services import CROWDMASK, environment_for
from crowdmask.cli.common import AsJson, report

# A process starts with its parent's peak memory as its own, so a small parent does the measuring.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
Figures = dict[str, float]


class Run(NamedTuple):
    result: dict[str, Any]
    seconds: float
    peak_mb: int


class _Annotation(msgspec.Struct):
    image_id: int
    category_id: int
    segmentation: msgspec.Raw


class _Image(msgspec.Struct):
    id: int
    file_name: str


class _Category(msgspec.Struct):
    id: int
    name: str


class _Exported(msgspec.Struct):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Annotation]


def run(folder: Path, *arguments: object) -> Run:
    command = [str(each) for each in (sys.executable, "-c", METER, *CROWDMASK, *arguments, "--json")]
    done = subprocess.run(command, env=environment_for(folder / "home"), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`crowdmask {arguments[0]}` failed: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    printed, _, measured = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, measured.split())
    return Run(json.loads(printed), seconds, round(peak / (2**20 if sys.platform == "darwin" else 2**10)))


def check(holds: bool, fault: str) -> None:
    if not holds:
        raise RuntimeError(f"The result is wrong: {fault}.")


def check_polygons(coco: bytes, images: int) -> None:
    """An export must hold the sample polygons, to a hundredth of a pixel, however it numbers them."""
    import numpy as np

    def fingerprint(ring: list[float]) -> int:
        return hash(np.round(ring, 2).tobytes())

    file = msgspec.json.decode(coco, type=_Exported)
    photos = {each.id: int(re.findall(r"\d+", each.file_name)[-1]) for each in file.images}
    names = {each.id: each.name for each in file.categories}
    came_out = sorted(
        (photos[each.image_id], names[each.category_id], fingerprint(ring))
        for each in file.annotations
        for ring in msgspec.json.decode(each.segmentation)
    )
    went_in = sorted(
        (image, f"thing {category}", fingerprint(ring))
        for image, category, ring in samples.objects(images, samples.COCO_CATEGORIES)
    )
    check(came_out == went_in, "the exported polygons are not the imported ones")


def round_trip(folder: Path, images: int) -> Figures:
    folder.mkdir()
    samples.write_truth(folder / "in.json", images, lvis=False)
    run(folder, "create", "files")
    imported = run(folder, "add-annotations", "files", folder / "in.json")
    exported = run(folder, "export", "files", "--format", "coco", "--no-images", "--out", folder / "out")
    check_polygons((folder / "out/annotations.json").read_bytes(), images)
    return {
        "polygons": images * samples.OBJECTS,
        "import_s": imported.seconds,
        "export_s": exported.seconds,
        "peak_mb": max(imported.peak_mb, exported.peak_mb),
    }


def scoring(folder: Path, images: int) -> Figures:
    truth, predictions = folder / "truth.json", folder / "predictions.json"
    samples.write_truth(truth, images, lvis=True)
    samples.write_predictions(predictions, images)
    scored = run(folder, "evaluate", "lvis", truth, predictions)
    ap = scored.result["AP"]
    check(abs(ap - samples.EXPECTED_AP) < 1e-6, f"AP is {ap}, not {samples.EXPECTED_AP}")
    return {
        "predictions": images * samples.PREDICTIONS,
        "evaluate_s": scored.seconds,
        "evaluate_peak_mb": scored.peak_mb,
    }


def adding_photos(folder: Path, count: int) -> Figures:
    samples.write_photos(folder / "photos", count)
    run(folder, "create", "photos")
    added = run(folder, "add-images", "photos", folder / "photos")
    run(folder, "export", "photos", "--format", "lvis", "--out", folder / "out")
    originals = list((folder / "photos").iterdir())
    check(
        added.result["added"] == count
        and all(path.read_bytes() == (folder / "out/images" / path.name).read_bytes() for path in originals),
        "the stored photos are not the added ones",
    )
    return {
        "photos": count,
        "photo_kb": round(sum(path.stat().st_size for path in originals) / count / 1000),
        "photos_per_s": round(count / added.seconds),
    }


def files(
    images: Annotated[int, typer.Option(min=1, help="Each has 10 polygons and 44 predictions.")] = 5000,
    photos: Annotated[int, typer.Option(min=1, help="How many JPEGs are added.")] = 2000,
    tenfold: Annotated[bool, typer.Option(help="Also import and export ten times as much.")] = False,
    as_json: AsJson = False,
) -> None:
    """Time whole commands that import, export, score and add photos, on synthetic files and SQLite."""
    with TemporaryDirectory(prefix="crowdmask-files-") as scratch:
        folder = Path(scratch)
        figures = (
            round_trip(folder / "small", images) | adding_photos(folder, photos) | scoring(folder, images)
        )
        if tenfold:
            large = round_trip(folder / "large", 10 * images)
            figures |= {f"tenfold_{name}": value for name, value in large.items()}
            figures |= {
                f"{step}_growth": large[f"{step}_s"] / figures[f"{step}_s"] for step in ("import", "export")
            }
    figures = {name: round(value, 2) for name, value in figures.items()}
    report(figures, "\n".join(f"{name:<22}{value:g}" for name, value in figures.items()), as_json)
