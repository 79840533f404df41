"""Putting an export in its place whole, and never in place of somebody's own files."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotation.errors import InputError

GENERATOR = "crowdmask"
STAGING = ".crowdmask-unfinished-"


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder, which becomes `out` if the block ends well."""
    try:
        out = out.resolve()
        _check(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(out.parent)
        with (
            TemporaryDirectory(prefix=STAGING, dir=out.parent) as staging,
            Path(staging, "lock").open("w") as lock,
        ):
            # Some shared disks have no locks. Nothing is cleared there.
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            new = Path(staging, "new")
            new.mkdir()
            yield new
            # A long export leaves time for someone to put files there.
            _check(out)
            if out.exists():
                out.rename(Path(staging, "old"))
            new.rename(out)
    except OSError as error:
        raise InputError(f"Cannot export to {out}: {error.strerror or error}.") from error


def _clear_abandoned(parent: Path) -> None:
    """Delete what killed exports left here. One that is running locks its folder before it fills it."""
    for staging in parent.glob(f"{STAGING}*"):
        with suppress(OSError), (staging / "lock").open("r+") as lock:
            if len(_entries(staging)) > 1:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(staging)


def _check(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"{out} is a file. An export is a folder.")
    if out == Path.cwd() or out.is_mount():
        raise InputError(
            f"An export cannot replace {out} itself. Name a folder inside it, such as {out / 'export'}."
        )
    if _entries(out) and not _is_untouched_export(out):
        raise InputError(f"{out} holds files that no export put there. Name a new or empty folder.")


def _entries(folder: Path) -> set[str]:
    return (
        {entry.name for entry in os.scandir(folder)} - {".DS_Store", "Thumbs.db"}
        if folder.exists()
        else set()
    )


def _is_untouched_export(folder: Path) -> bool:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        fits = _fits_yolo if manifest["format"] == "yolo" else _fits_json
        return manifest["generator"] == GENERATOR and fits(folder, manifest)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _fits_json(folder: Path, manifest: dict[str, Any]) -> bool:
    return bool(
        _entries(folder) <= {"annotations.json", "annotations", "images", "manifest.json"}
        and len(_entries(folder / "annotations")) <= manifest["pictures"]
        and len(_entries(folder / "images")) <= manifest["photos"]
    )


def _fits_yolo(folder: Path, manifest: dict[str, Any]) -> bool:
    return bool(
        _entries(folder) <= {"data.yaml", "images", "labels", "manifest.json"}
        # ultralytics leaves a cache beside the labels that it has read.
        and _entries(folder / "images") | _entries(folder / "labels") <= {"train", "train.cache"}
        and len(_entries(folder / "labels" / "train")) <= manifest["images"]
        and len(_entries(folder / "images" / "train")) <= manifest["photos"]
    )
