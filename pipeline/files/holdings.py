"""Where a project's files are in storage. Backups and deletion both go by this."""

from collections.abc import Iterator

from django.core.files.storage import default_storage

from pipeline.files.transfers import archive_name, exports
from pipeline.models import Project

# Each has a folder for each project, named by its id.
FOLDERS = ("originals", "renditions", "thumbnails", "tiles", "released", "releases")


def uploads(project: Project) -> Iterator[str]:
    """What jobs have yet to read or clear away. Each goes soon after its job ends."""
    holding = project.jobs.filter(arguments__has_key="files").order_by("created_at")
    for arguments in holding.values_list("arguments", flat=True):
        yield from (each["file"] for each in arguments["files"])


def lasting_files(project: Project) -> Iterator[str]:
    """Photos and releases, which cannot be made again."""
    photos = project.images.exclude(file="").order_by("pk").values_list("pk", "file")
    last = 0
    while batch := list(photos.filter(pk__gt=last)[:2000]):
        yield from (name for _, name in batch)
        last = batch[-1][0]
    for ledger, archives in project.releases.values_list("ledger", "archives"):
        yield from {ledger, *(each[part] for each in archives for part in ("shell", "gaps"))} - {""}
    yield from _within(f"released/{project.pk}", with_folders=False)


def everything(project: Project) -> Iterator[str]:
    """Every file, and every folder after what it holds."""
    yield from uploads(project)
    yield from map(archive_name, exports(project).only("pk", "project"))
    for folder in FOLDERS:
        yield from _within(f"{folder}/{project.pk}", with_folders=True)


def _within(folder: str, *, with_folders: bool) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from _within(f"{folder}/{name}", with_folders=with_folders)
    if with_folders and (files or folders or default_storage.exists(folder)):
        yield folder
