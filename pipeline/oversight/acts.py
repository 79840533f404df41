"""What a lead can do to masks. Each act is logged, and applies to all that it names or to none."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation import geometry
from annotation.errors import InputError
from annotation.models import Instance, Mask, Sheet
from pipeline import amodal
from pipeline.engine.locking import lock_sheets
from pipeline.gold import pool, sources
from pipeline.models import Gold, Project, Question
from pipeline.oversight import rulings, scenes
from pipeline.oversight.log import log
from pipeline.sampling import sample_soon

MOST = 200


@dataclass
class _Turn:
    """An act's share of one locked sheet."""

    project: Project
    sheet: Sheet
    lead: User
    why: str
    # The pairs whose conclusions must be drawn again, and whether any mask of the dataset has changed.
    stale: set[int] = field(default_factory=set)
    changed: bool = False

    def log(self, act: str, instance: Instance, mask: Mask | None = None) -> None:
        what = f"{instance.pair.category.name} in {self.sheet.image.name}"
        subject = {
            "image_id": self.sheet.image_id,
            "instance_id": instance.id,
            "mask_id": mask.id if mask else None,
        }
        log(self.project, self.lead, act, what=what, why=self.why, **subject)


@transaction.atomic
def accept(project: Project, lead: User, mask_ids: Collection[int], why: str = "") -> int:
    """Make each mask its object's, whatever the votes said or will say."""
    _check_count(mask_ids)
    masks = Mask.objects.filter(id__in=mask_ids, instance__pair__sheet__replica=project.replica)
    chosen = dict(masks.values_list("instance", "id"))
    check_found("mask", mask_ids, masks.values_list("id", flat=True))
    if len(chosen) < len(set(mask_ids)):
        raise InputError("Two of these masks outline the same object. Choose one of them.")
    for sheet, ids in _locked(project, chosen).items():
        with _turn(project, sheet, lead, why) as turn:
            for instance in _each(ids):
                mask = instance.masks.get(id=chosen[instance.id])
                if mask.status != Mask.Status.ACCEPTED:
                    turn.stale.add(instance.pair_id)
                if mask.kind == Mask.Kind.VISIBLE and not scenes.is_region(instance):
                    rulings.choose(mask)
                turn.log("accepted", instance, mask)
    return len(chosen)


@transaction.atomic
def reject(project: Project, lead: User, instance_ids: Collection[int], why: str = "") -> int:
    """These are not objects of their category. They lose their masks, and nobody draws them again."""
    for sheet, ids in _locked(project, instance_ids).items():
        with _turn(project, sheet, lead, why) as turn:
            depths = []
            for instance in _each(ids):
                if scenes.is_region(instance):
                    depths.append(instance.depth)
                    turn.log("rejected", instance)
                    continue
                turn.stale.add(instance.pair_id)
                for each in rulings.drop(instance):
                    turn.log("rejected", each)
            if depths:
                scenes.remove(project, sheet, depths)
                turn.changed = True
    return len(set(instance_ids))


@transaction.atomic
def requeue(project: Project, lead: User, instance_ids: Collection[int], why: str = "") -> int:
    """These are real objects that need another outline. The crowd gets a full set of rounds for each."""
    for sheet, ids in _locked(project, instance_ids).items():
        with _turn(project, sheet, lead, why) as turn:
            whole_scene = False
            for instance in _each(ids):
                turn.log("requeued", instance)
                if scenes.is_region(instance):
                    whole_scene = turn.changed = True
                elif "segment" not in project.stage_names:
                    raise InputError("This workflow outlines no single objects. Correct the mask instead.")
                else:
                    rulings.reopen(instance)
                    turn.stale.add(instance.pair_id)
            if whole_scene:
                scenes.send_back(turn.project, sheet)
    return len(set(instance_ids))


@transaction.atomic
def correct(
    project: Project,
    lead: User,
    instance_id: int,
    parts: Sequence[Sequence[Sequence[float]]],
    why: str = "",
    *,
    crowd: bool = False,
) -> Mask:
    """Give an object the lead's own outline. For a scene's region that is the whole, hidden parts too."""
    ((sheet, ids),) = _locked(project, [instance_id]).items()
    (instance,) = _each(ids)
    is_region = scenes.is_region(instance)
    shape = geometry.make_shape(parts, sheet.image.width, sheet.image.height, clip=not is_region)
    with _turn(project, sheet, lead, why) as turn:
        turn.changed = True
        if is_region:
            mask = scenes.reshape(project, sheet, instance.depth or 0, shape)
        else:
            mask, touch_up = rulings.correct(instance, shape, crowd)
            turn.stale = set() if touch_up else {instance.pair_id}
            if touch_up:
                amodal.redraw(turn.project, sheet)
        turn.log("corrected", mask.instance, mask)
    return mask


@transaction.atomic
def make_gold(project: Project, lead: User, image_ids: Collection[int], why: str = "") -> int:
    """Gold is made of whole images. Those that are unfinished or gold already are passed over."""
    _check_count(image_ids)
    check_found(
        "image", image_ids, project.sheets.filter(image__in=image_ids).values_list("image", flat=True)
    )
    fit = dict(sources.promotable(project).filter(image__in=image_ids).values_list("image", "image__name"))
    if not fit:
        raise InputError("Gold is made of finished images. These are unfinished, or are gold already.")
    sources.promote(project, images=fit)
    for id, name in fit.items():
        log(project, lead, "made_gold", what=name, why=why, image_id=id)
    return len(fit)


def check_not_replaced(masks: QuerySet[Mask]) -> None:
    """An old round cannot stand for its object, or a lead would remove a mask that they have not seen."""
    old = masks.exclude(status=Mask.Status.ACCEPTED).filter(instance__status=Instance.Status.OUTLINED).first()
    if old:
        pair = old.instance.pair
        raise InputError(
            f"The {old.status} mask of the {pair.category.name} in {pair.sheet.image.name} "
            "has been replaced. Choose its accepted mask instead."
        )


def _check_count(ids: Collection[int]) -> None:
    if not 0 < len(ids) <= MOST:
        raise InputError(f"Choose from 1 to {MOST} at a time.")


def check_found(noun: str, asked: Collection[int], found: Collection[int]) -> None:
    if missing := set(asked) - set(found):
        raise InputError(f"This project has no {noun} {min(missing)}. Its image may have changed since.")


def _locked(project: Project, instance_ids: Collection[int]) -> dict[Sheet, list[int]]:
    _check_count(instance_ids)
    named = Instance.objects.filter(id__in=instance_ids, pair__sheet__replica=project.replica)
    sheets = lock_sheets(set(named.values_list("pair__sheet", flat=True)))
    # Read again: a scene's objects may have gone while this waited.
    sheet_of = dict(named.order_by("id").values_list("id", "pair__sheet"))
    check_found("object", instance_ids, sheet_of)
    if retired := named.filter(pair__category__retired=True).first():
        raise InputError(f"The category “{retired.pair.category.name}” is retired. Bring it back first.")
    if bare := named.exclude(pair__sheet__image__awaits="").first():
        raise InputError(f"Add the photo {bare.pair.sheet.image.name} before you judge its masks.")
    by_sheet = defaultdict(list)
    for id, sheet_id in sheet_of.items():
        by_sheet[sheet_id].append(id)
    return {sheet: by_sheet[sheet.id] for sheet in sheets}


def _each(ids: Sequence[int]) -> Iterator[Instance]:
    """One at a time, since a ruling on one object can change the next."""
    return (Instance.objects.select_related("pair__sheet__image", "pair__category").get(id=id) for id in ids)


@contextmanager
def _turn(project: Project, sheet: Sheet, lead: User, why: str) -> Iterator[_Turn]:
    authoring = sheet.questions.filter(for_leads=True, state__in=Question.UNSETTLED).exists()
    turn = _Turn(project.as_author() if authoring else project, sheet, lead, why)
    yield turn
    if turn.stale:
        rulings.follow(turn.project, sheet, list(turn.stale))
        amodal.redraw(turn.project, sheet)
        sample_soon(project)
    if turn.stale or turn.changed:
        derived = project.gold.filter(question__sheet__image=sheet.image_id)
        pool.retire(project, derived.exclude(source=Gold.Source.FILE))
