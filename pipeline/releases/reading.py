"""Getting at finished releases."""

import filecmp
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation.errors import InputError
from pipeline.background.scratch import scratch_folder
from pipeline.models import Project, Release
from pipeline.releases import archives
from pipeline.releases.archives import Archive

SUMMARY = ("number", "created_at", "simulated", "formats", "shares", "splits", "masks", "changes")


def finished(project: Project) -> QuerySet[Release]:
    """Newest first."""
    return project.releases.order_by("-number")


def summaries(project: Project) -> QuerySet[Release]:
    """For lists, which need none of the long texts."""
    return finished(project).defer("manifests", "sections", "datasheet")


def numbered(project: Project, number: int | None) -> Release:
    """With no number, the latest."""
    if not (latest := finished(project).first()):
        raise InputError(f"“{project.name}” has no release yet.")
    if number is not None and not 1 <= number <= latest.number:
        raise InputError(f"There is no release {number}. The latest is {latest.number}.")
    return project.releases.get(number=number) if number else latest


def archive_of(release: Release, format: str, *, photos: bool) -> Archive:
    """A release of images that have no photos has only the archive without them."""
    found: list[Archive] = [each for each in release.archives if each["format"] == format]
    if not found:
        raise InputError(
            f"Release {release.number} has no {format} files. It has: {', '.join(release.formats)}."
        )
    return next((each for each in found if each["photos"] == photos), found[0])


@contextmanager
def truth_of(release: Release, format: str, split: str) -> Iterator[Path]:
    """A split's JSON file, with its folder of PNGs beside it. For saliency and YOLO, its folder."""
    archive = archive_of(release, format, photos=False)
    if split not in release.splits:
        raise InputError(f"There is no split called “{split}”. Choose from: {', '.join(release.splits)}.")
    pictures = f"labels/{split}/" if format == "yolo" else f"{split}/"
    with scratch_folder() as scratch:
        # With no photos to cut out, the shell is the whole zip.
        with default_storage.open(archive["shell"]) as file, zipfile.ZipFile(file) as zipped:
            wanted = [name for name in zipped.namelist() if name.startswith((f"{split}.json", pictures))]
            zipped.extractall(scratch, wanted)
        Path(scratch, pictures).mkdir(parents=True, exist_ok=True)
        yield Path(scratch, pictures if format in ("saliency", "yolo") else f"{split}.json")


def save(archive: Archive, folder: Path) -> Path:
    """Download into a folder. The file gets its name only once it is whole and its checksum is right."""
    path = folder / archive["name"]
    with TemporaryDirectory(prefix=".crowdmask-download-", dir=folder) as scratch:
        with (partial := Path(scratch, "zip")).open("wb") as file:
            file.writelines(archives.read(archive))
        if path.exists() and not filecmp.cmp(path, partial, shallow=False):
            raise InputError(f"{path} is there already, and differs. Move it, or name another folder.")
        partial.replace(path)
    return path
