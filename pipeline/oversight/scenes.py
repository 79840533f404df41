"""A lead's word on a scene. Its regions hide one another, so a change to one is a change to all."""

from collections.abc import Collection
from dataclasses import replace

from django.utils import timezone
from msgspec import structs

from annotation.errors import InputError
from annotation.geometry import Shape
from annotation.layering import clear_scenes, scenes_of, store_scenes
from annotation.models import Instance, Mask, Sheet
from annotation.scenes import Region
from pipeline.amodal import redraw
from pipeline.models import Project, Question
from pipeline.stages import STAGES
from pipeline.stages.pairs import retire_questions


def is_region(instance: Instance) -> bool:
    """Whether it was drawn in a scene, as against being outlined first and completed there."""
    return instance.depth is not None and instance.masks.earliest("id").kind == Mask.Kind.AMODAL


def remove(project: Project, sheet: Sheet, depths: Collection[int | None]) -> None:
    regions = scenes_of([sheet.id])[sheet.id]
    _store(project, sheet, [region for depth, region in enumerate(regions, 1) if depth not in depths])


def reshape(project: Project, sheet: Sheet, depth: int, shape: Shape) -> Mask:
    regions = scenes_of([sheet.id])[sheet.id]
    old = regions[depth - 1]
    assistance = Mask.Assistance.EDITED if old.assistance else ""
    regions[depth - 1] = replace(old, segmentation=shape.segmentation, assistance=assistance)
    _store(project, sheet, regions)
    return Mask.objects.get(instance__pair__sheet=sheet, instance__depth=depth, kind=Mask.Kind.AMODAL)


def send_back(project: Project, sheet: Sheet) -> None:
    if not redraw(project, sheet):
        raise InputError(
            f"The scene of {sheet.image.name} came from a file, so workers cannot be given it to mend. "
            "Correct or reject its regions instead."
        )


def overrule(project: Project, question: Question) -> None:
    """Replace a review or a question on order with one that needs no votes, and so lets the scene stand."""
    retire_questions(Question.objects.filter(pk=question.pk))
    stage = STAGES[question.stage]
    no_votes = dict.fromkeys(stage.thresholds, 0)
    project.questions.create(
        sheet_id=question.sheet_id,
        stage=stage.name,
        key=question.key,
        round=question.round,
        state=Question.State.SETTLED,
        outcome=str(stage.decide([], structs.replace(project.rules, **no_votes))),
        decision={"answers": [], "thresholds": no_votes, "gave_up": False},
        wanted=0,
        settled_at=timezone.now(),
        tallied=True,
    )


def _store(project: Project, sheet: Sheet, regions: list[Region]) -> None:
    lacking = list(sheet.pairs.filter(exhaustive=False).values_list("category", flat=True))
    clear_scenes([sheet])
    store_scenes(project, {sheet: regions})
    sheet.pairs.filter(category__in=lacking).update(exhaustive=False)
