"""A scene as a worker drew it or a file gave it. It joins the dataset only once it is accepted."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec
from django.db.models import Q
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotation import geometry
from annotation.errors import InputError, blaming
from annotation.formats.terms import Term, tidied
from annotation.models import Mask
from annotation.scenes import Region, overlaps
from pipeline.models import Answer, Question
from pipeline.models.drafts import SceneFromFile
from pipeline.stages.masks import label_of
from pipeline.stages.messages import Assistance, Message

MOST_REGIONS = 200
MOST_OVERLAPS = 2000
Text = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


class SceneRegion(Struct, forbid_unknown_fields=True):
    """`parts` is the whole outline, hidden parts included, as at stage 3.

    It may run past the image's border.
    """

    name: Text
    stuff: bool
    parts: list[list[list[float]]]
    source: Annotated[Text | None, Meta(description="The label of the visible mask that it completes")] = None
    assistance: Assistance = None

    @property
    def label(self) -> str:
        return hashlib.blake2s(msgspec.json.encode(self.parts), digest_size=6).hexdigest()

    def whole(self, width: int, height: int) -> Region:
        shape = geometry.make_shape(self.parts, width, height, clip=False)
        return Region(self.name, self.stuff, shape.segmentation, assistance=self.assistance or "")

    @classmethod
    def showing(cls, region: Region) -> "SceneRegion":
        parts = [
            [[round(value, 2) for value in ring] for ring in part]
            for part in geometry.parts_of(region.segmentation)
        ]
        return cls(region.name, region.stuff, parts)


class Note(Struct, forbid_unknown_fields=True):
    text: Text
    region: Annotated[
        Annotated[int, Meta(ge=0, lt=MOST_REGIONS)] | None,
        Meta(description="Its index; null for the whole scene"),
    ] = None


class SceneAnswer(Message, tag="scene"):
    regions: Annotated[list[SceneRegion], Meta(max_length=MOST_REGIONS, description="Nearest first")]


class DrawnScene(Struct):
    id: int
    author_id: int | None
    regions: list[SceneRegion]
    # Of a file's scene: what is stored if it is accepted.
    verbatim: list[Region] | None = None

    @property
    def for_judges(self) -> list[SceneRegion]:
        """Judges see the outlines alone: how they were made would sway them, and give gold away."""
        return [replace(region, assistance=None) for region in self.regions]


def check_scene(drawn: Sequence[SceneRegion], width: int, height: int) -> None:
    """Refuse a scene that could not be reviewed, redrawn or stored."""
    if len(drawn) > MOST_REGIONS:
        raise InputError(f"The scene has more than the limit of {MOST_REGIONS} regions.")
    regions = []
    for number, region in enumerate(drawn, 1):
        with blaming(f"Region {number}"):
            tidied(Term(region.name))
            regions.append(region.whole(width, height))
    if len({region.label for region in drawn}) < len(regions):
        raise InputError("Two regions have the very same outline. Remove one.")
    if len(overlaps(regions, width, height)) > MOST_OVERLAPS:
        raise InputError(
            f"More than {MOST_OVERLAPS:,} pairs of regions overlap. Join a dense group into one."
        )


def from_file(sheet_id: int, regions: Sequence[Region]) -> SceneFromFile:
    shown = [SceneRegion.showing(region) for region in regions]
    return SceneFromFile(
        sheet_id=sheet_id, shown=msgspec.to_builtins(shown), verbatim=msgspec.to_builtins(regions)
    )


def drawn_scenes(sheet_ids: Iterable[int]) -> dict[tuple[int, int], DrawnScene]:
    """By sheet and round. A revoked one is there until it is redrawn, for tasks that still show it."""
    sheet_ids = set(sheet_ids)
    answers = Answer.objects.filter(
        Q(counted=True) | Q(revoked=True, question__counted=0),
        question__sheet__in=sheet_ids,
        question__stage="scene",
    )
    rows = answers.order_by("id").values_list("question__sheet", "question__round", "id", "member", "content")
    return {
        (sheet_id, round): DrawnScene(id, member_id, msgspec.convert(content, SceneAnswer).regions)
        for sheet_id, round, id, member_id, content in rows
    } | {
        (scene.sheet_id, 0): msgspec.convert(
            {"id": 0, "author_id": None, "regions": scene.shown, "verbatim": scene.verbatim}, DrawnScene
        )
        for scene in SceneFromFile.objects.filter(sheet__in=sheet_ids)
    }


def visible_masks(questions: Sequence[Question]) -> dict[int, list[Mask]]:
    """By sheet, the accepted masks that its scene completes. A scene drawn from nothing has none."""
    found: dict[int, dict[str, Mask]] = {question.sheet_id: {} for question in questions}
    masks = Mask.objects.filter(
        Q(instance__depth=None) | Q(round__gt=0),
        instance__pair__sheet__in=found,
        status=Mask.Status.ACCEPTED,
        kind=Mask.Kind.VISIBLE,
    )
    for mask in masks.select_related("instance__pair__category").order_by("area", "id"):
        # One outline under two categories is one region, as a scene could not tell the two apart.
        found[mask.instance.pair.sheet_id].setdefault(label_of(mask), mask)
    return {sheet_id: list(by_label.values()) for sheet_id, by_label in found.items()}
