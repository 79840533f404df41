"""Finding masks and images at a cost that does not grow with the project.

Each filter is a trail of rows that an index gives in order. A search walks the likeliest rarest trail, and
tests what it passes against the others.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Instance, Mask, Pair, Sheet
from pipeline.models import Answer, Assignment, Project, Question
from pipeline.models.queue import DRAWN

DOUBTS = {
    "split": "Votes were split",
    "redrawn": "Redrawn",
    "flagged": "Flagged by a worker",
    "failed": "Failed every round",
    "ruled": "Decided by a lead",
}
# How many rows of a trail one search passes at each step. After the last it hands back its place.
STEPS = (64, 192, 512)
ON_SHEET = "instance__pair__sheet"
# What a stage's questions are about, where that is less than an image, and the way there from a mask.
SUBJECTS = {
    "verify": {"mask": "id"},
    "segment": {"instance": "instance"},
    "mark": {"pair": "instance__pair"},
    "recall": {"pair": "instance__pair"},
    "negative": {"category": "instance__pair__category"},
}


@dataclass(frozen=True)
class Filters:
    images: bool = False
    category: int | None = None
    worker: int | None = None
    stage: str = ""
    status: str = ""
    doubt: str = ""


@dataclass(frozen=True)
class Trail:
    rows: QuerySet[Any]
    key: str
    sheet: str
    # The fields of a row, and of a mask, that are equal when the row is about that mask.
    about: dict[str, str]

    def passes(self, images: bool) -> Exists:
        same = {self.sheet: "pk"} if images else {self.sheet: ON_SHEET, **self.about}
        return Exists(self.rows.filter(**{own: OuterRef(other) for own, other in same.items()}))


@dataclass
class Found:
    rows: list[Any]
    # The key of the first row found, and the key to go on from, if the trail goes on.
    first: int | None = None
    last: int | None = None


def search(project: Project, filters: Filters, start: int | None, rising: bool, size: int) -> Found:
    """About `size` masks or sheets beyond `start`. Those that share a key are never parted."""
    walked, *others = list(_trails(project, filters)) or [_everything(project, filters.images)]
    found, seen = Found([]), set()
    for step in STEPS:
        beyond = {} if start is None else {f"{walked.key}__{'gt' if rising else 'lt'}": start}
        ahead = walked.rows.filter(**beyond).order_by(walked.key if rising else f"-{walked.key}")
        keys = list(ahead.values_list(walked.key, flat=True)[:step])
        by_key = _behind(project, filters, walked, others, keys)
        for key in dict.fromkeys(keys):
            if new := [id for id in by_key[key] if id not in seen]:
                if len(found.rows) >= size:
                    return _loaded(filters, found, start)
                seen.update(new)
                found.rows += new if rising else new[::-1]
            found.first, start = found.first or key, key
        if len(keys) < step:
            return _loaded(filters, found, None)
        if len(found.rows) >= size:
            break
    return _loaded(filters, found, start)


def _behind(
    project: Project, filters: Filters, walked: Trail, others: list[Trail], keys: list[int]
) -> dict[int, list[int]]:
    """By key, the ids of what those rows are about and the other filters let through."""
    about = {walked.sheet: "id"} if filters.images else walked.about | {walked.sheet: ON_SHEET}
    rows = list(walked.rows.filter(**{f"{walked.key}__in": keys}).values_list(walked.key, *about))
    subjects: QuerySet[Any] = project.sheets if filters.images else _masks(project)
    if filters.status:
        subjects = subjects.filter(status=filters.status)
    # Narrowed by one field alone, which leaves the planner no slow way.
    subjects = subjects.filter(**{f"{next(iter(about.values()))}__in": {row[1] for row in rows}})
    ids = defaultdict(list)
    passing = subjects.filter(*(trail.passes(filters.images) for trail in others))
    for id, *values in passing.order_by("id").values_list("pk", *about.values()):
        ids[tuple(values)].append(id)
    by_key = defaultdict[int, dict[int, None]](dict)
    for key, *values in rows:
        by_key[key] |= dict.fromkeys(ids[tuple(values)])
    return {key: list(by_key[key]) for key in keys}


def _loaded(filters: Filters, found: Found, last: int | None) -> Found:
    related = ["image"] if filters.images else ["instance__pair__sheet__image", "instance__pair__category"]
    rows = (Sheet if filters.images else Mask).objects.select_related(*related).in_bulk(found.rows)
    return Found([rows[id] for id in found.rows if id in rows], found.first, last)


def _masks(project: Project) -> QuerySet[Mask]:
    """An object of a scene has two masks, and is listed by the one that people drew."""
    masks = Mask.objects.filter(instance__pair__sheet__replica=project.replica)
    if project.workflow == "amodal":
        return masks.filter(Q(kind=Mask.Kind.AMODAL) | Q(instance__depth=None))
    return masks.filter(kind=Mask.Kind.VISIBLE)


def _everything(project: Project, images: bool) -> Trail:
    return Trail(project.sheets, "image", "id", {}) if images else _of_masks(_masks(project))


def _of_masks(masks: QuerySet[Mask]) -> Trail:
    return Trail(masks, "id", ON_SHEET, {"pk": "id"})


def _trails(project: Project, filters: Filters) -> Iterator[Trail]:
    """The likeliest rarest first."""
    if filters.stage:
        asked = project.questions.filter(stage=filters.stage, state__in=Question.UNSETTLED)
        about = SUBJECTS.get(filters.stage, {})
        yield Trail(asked, "sheet", "sheet", {"sheet": ON_SHEET} | about)
    if filters.doubt in ("flagged", "failed", "ruled"):
        yield _doubted(project, filters.doubt)
    if filters.worker:
        drawn = Answer.objects.filter(DRAWN, Q(counted=True) | Q(revoked=True), member=filters.worker)
        rounds = {"question__instance": "instance", "question__round": "round"}
        made = drawn.filter(question__outcome__in=["outlined", "drawn"]) | drawn.filter(revoked=True)
        yield Trail(made, "question", "question__sheet", {} if project.workflow == "amodal" else rounds)
    if filters.category:
        pairs = Pair.objects.filter(category=filters.category)
        yield Trail(pairs, "sheet", "sheet", {"id": "instance__pair"})
    if filters.doubt in ("split", "redrawn"):
        yield _doubted(project, filters.doubt)
    if filters.status and filters.images:
        yield Trail(project.sheets.filter(status=filters.status), "id", "id", {})
    elif filters.status not in ("", Mask.Status.ACCEPTED):
        # The second condition names the partial index for SQLite.
        yield _of_masks(_masks(project).filter(status=filters.status).exclude(status=Mask.Status.ACCEPTED))


def _doubted(project: Project, doubt: str) -> Trail:
    if doubt == "split":
        split = project.questions.filter(stage="verify", contested=True)
        return Trail(split, "sheet", "sheet", {"mask": "id"})
    if doubt == "redrawn":
        return _of_masks(_masks(project).filter(round__gt=1))
    if doubt == "flagged":
        flags = Assignment.objects.filter(state=Assignment.State.FLAGGED, question__project=project)
        about = {} if project.workflow == "amodal" else {"question__instance": "instance"}
        return Trail(flags, "question", "question__sheet", about)
    which = Q(status=Instance.Status.FAILED) if doubt == "failed" else Q(ruled_through__isnull=False)
    instances = Instance.objects.filter(which, pair__sheet__replica=project.replica)
    return Trail(instances, "id", "pair__sheet", {"pk": "instance"})
