"""Putting an export in its place whole, and never in place of somebody's own files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.errors import InputError

GENERATOR = "crowdmask"


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder, which becomes `out` if the block ends well."""
    try:
        out = out.resolve()
        _check(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".crowdmask-unfinished-", dir=out.parent) as staging:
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
        return bool(
            manifest["generator"] == GENERATOR
            and _entries(folder) <= {"annotations.json", "annotations", "images", "manifest.json"}
            and len(_entries(folder / "annotations")) <= manifest["pictures"]
            and len(_entries(folder / "images")) <= manifest["photos"]
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False
