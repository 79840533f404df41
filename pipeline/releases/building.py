"""Writing and storing a release's files, all from one moment."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from annotation.errors import InputError
from annotation.export import FORMATS, SPLITS, Photo, write_annotations
from pipeline.background.reporting import OnStep
from pipeline.models import Job, Release
from pipeline.releases import changes, datasheet
from pipeline.releases.archives import Archive, pack
from pipeline.releases.census import Census, take_census
from pipeline.releases.documents import markdown, spreadsheet
from pipeline.releases.facts import Facts
from pipeline.releases.moment import take_moment
from pipeline.releases.splits import assign
from pipeline.report import html
from pipeline.report.counting import ReportCounts

NO_IMAGES = "There is nothing to release: the project has no images."


def folder_of(job: Job) -> str:
    return f"releases/{job.project_id}/{job.pk}"


def build(
    job: Job, previous: Release | None, scratch: Path, prefix: str, report: OnStep
) -> tuple[Release, dict[int, str]]:
    """The release that follows `previous`, not yet saved, and the splits of new and moved images.

    Its files are stored under names that start with `prefix`.
    """
    project, options = job.project, job.arguments
    number = previous.number + 1 if previous else 1
    screening = partial(report, "Screening for near-duplicates")
    with take_moment(project, screen=options["screen"], on_progress=screening) as moment:
        if not moment.image_count:
            raise InputError(NO_IMAGES)

        def step(name: str) -> Callable[[int], object]:
            return lambda done: report(name, done, moment.image_count)

        placed = moment.placed()
        splits = assign(moment.candidates(), placed, options["shares"], moment.project.seed)
        before = {each.id: each.split for each in placed}
        counts = ReportCounts(moment, moment.project.seed)
        with (scratch / "ledger").open("wb") as ledger:
            census = take_census(moment, splits, ledger, counts, step("Counting"))
        changed = _write_changes(previous, before, scratch)
        manifests, photos = {}, {}
        for format in options["formats"]:
            manifests[format], photos[format] = write_annotations(
                moment,
                format,
                scratch / format,
                {"release": number, "date_created": moment.time.isoformat()},
                split_of=lambda sheet: splits[sheet.image.id],
                on_progress=step(f"Writing {FORMATS[format].title}"),
            )
        facts = Facts(number, moment, census, options["shares"], changed, manifests)
        sections = [section(facts) for section in datasheet.SECTIONS]
    document = html(counts.finish(report), f"Dataset report of release {number}")

    release = Release(
        project=project,
        number=number,
        job=job.pk,
        created_at=moment.time,
        simulated=moment.simulated,
        formats=options["formats"],
        shares=options["shares"],
        splits={split: census.by_split[split]["images"] for split in SPLITS},
        masks=census.total("masks"),
        changes=changed,
        manifests=manifests,
        sections=msgspec.to_builtins(sections),
        datasheet=markdown(f"{moment.name}, release {number}", sections),
    )
    with (scratch / "ledger").open("rb") as file:
        release.ledger = default_storage.save(f"{prefix}.ledger", File(file))
    for format in release.formats:
        folder = scratch / format
        _write_credits(folder / "CREDITS.csv", photos[format], census, splits)
        shutil.copy(scratch / "CHANGES.csv", folder)
        (folder / "DATASHEET.md").write_bytes(release.datasheet.encode())
        (folder / "REPORT.html").write_bytes(document.encode())
        (folder / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(manifests[format])))
        release.archives += _archives(release, folder, photos[format], prefix, report)
        shutil.rmtree(folder)
    return release, {id: split for id, split in splits.items() if before.get(id) != split}


def _write_changes(previous: Release | None, placed: Mapping[int, str], scratch: Path) -> dict[str, Any]:
    with (
        default_storage.open(previous.ledger) if previous else nullcontext(changes.EMPTY_LEDGER) as old,
        (scratch / "ledger").open("rb") as new,
        spreadsheet(scratch / "CHANGES.csv", changes.COLUMNS) as write_row,
    ):
        return changes.compare(old, new, placed, write_row)


def _write_credits(path: Path, photos: list[Photo], census: Census, splits: Mapping[int, str]) -> None:
    with spreadsheet(path, ["file", "split", "added as", "licence", "credit"]) as write_row:
        for photo in photos:
            write_row([photo.path, splits[photo.image_id], *census.rights[photo.image_id]])


def _archives(
    release: Release, folder: Path, photos: list[Photo], prefix: str, report: OnStep
) -> list[Archive]:
    """One with the photos, if there are any, and one without."""
    format, photos = folder.name, [photo for photo in photos if photo.original]
    stem = f"{slugify(release.project.name, allow_unicode=True)[:50] or 'dataset'}-v{release.number}-{format}"

    def reported() -> Iterable[Photo]:
        for done, photo in enumerate(photos):
            report(f"Packing {FORMATS[format].title}", done, len(photos))
            yield photo

    def archive(name: str, *, whole: bool) -> Archive:
        stored = pack(
            folder,
            reported() if whole else [],
            release.project_id,
            release.created_at,
            f"{prefix}-{format}{'-photos' * whole}",
        )
        return {**stored, "name": name, "format": format, "photos": whole}

    with_photos = [archive(f"{stem}.zip", whole=True)] if photos else []
    return [*with_photos, archive(f"{stem}-annotations.zip", whole=False)]
