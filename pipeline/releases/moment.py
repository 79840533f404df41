"""The one moment that a release shows."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from annotation.duplicates import groups
from annotation.export.rows import SheetRow
from annotation.export.snapshot import Snapshot, take_snapshot
from annotation.models import Sheet
from annotation.progress import OnProgress
from pipeline.models import Placement, Project
from pipeline.releases.splits import Candidate, Placed

PROJECT_FIELDS = ("workflow", "rules_name", "thresholds", "seed", "completes_masks")


class Moment(Snapshot):
    """A snapshot, less the photos that came too late to be screened. They wait for the next release."""

    def __init__(self, snapshot: Snapshot, project_id: int, screened: set[int] | None) -> None:
        vars(self).update(vars(snapshot))
        self.time = timezone.now().replace(microsecond=0)
        [row] = self.rows(Project.objects.filter(pk=project_id), *PROJECT_FIELDS)
        self.project = Project(pk=project_id, **dict(zip(PROJECT_FIELDS, row, strict=True)))
        photos = self.exported().exclude(image__file="")
        self.late: set[int] = set()
        if screened is not None:
            self.late = {id for (id,) in self.rows(photos.filter(image__placement=None), "image")} - screened
        self.screened = screened is not None
        self.image_count -= len(self.late)

    def exported(self) -> QuerySet[Sheet]:
        """To be read with `rows`."""
        return Sheet.objects.filter(replica=self.replica_id)

    def sheets(self, *, scenes: bool = False) -> Iterator[SheetRow]:
        return (sheet for sheet in super().sheets(scenes=scenes) if sheet.image.id not in self.late)

    def candidates(self) -> Iterator[Candidate]:
        columns = "image", "image__sha256", "image__name", "image__fingerprint__group", "status"
        for id, sha256, name, group, status in self.rows(self.exported(), *columns):
            if id not in self.late:
                yield Candidate(id, sha256 or name, group, status == Sheet.Status.FINISHED)

    def placed(self) -> list[Placed]:
        placements = Placement.objects.filter(image__dataset=self.project.pk)
        return [Placed(*row) for row in self.rows(placements, "image", "image__fingerprint__group", "split")]


@contextmanager
def take_moment(project: Project, *, screen: bool, on_progress: OnProgress) -> Iterator[Moment]:
    screened = None
    if screen:
        screened = set(project.sheets.exclude(image__file="").values_list("image", flat=True))
        groups.screen(project, on_progress)
    with take_snapshot(project) as snapshot:
        yield Moment(snapshot, project.pk, screened)
