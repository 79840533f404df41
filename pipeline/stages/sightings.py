"""Bringing an object that somebody saw into the pipeline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef

from annotation.errors import InputError
from annotation.models import Category, Instance, Mask, Negative, Pair
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.sampling import spotted_there
from pipeline.stages.messages import Point, Spot, check_inside


@dataclass(frozen=True)
class Sighting:
    sheet_id: int
    category_id: int
    at: Point


def current_categories(project: Project, ids: Collection[int]) -> dict[int, int]:
    """The category that each id stands for today, since some may have been merged while a task was open."""
    rows = Category.objects.filter(dataset=project, id__in=ids).values_list("id", "merged_into")
    current = {category_id: merged_into or category_id for category_id, merged_into in rows}
    if unknown := set(ids) - set(current):
        raise InputError(f"Category {min(unknown)} is not in this project's vocabulary.")
    return current


def check_spots(project: Project, given: Sequence[tuple[Question, Sequence[Spot]]]) -> None:
    current_categories(project, {spot.category for _, spots in given for spot in spots})
    for question, spots in given:
        check_inside([spot.at for spot in spots], question.sheet.image)


def sightings_in(given: Sequence[tuple[Question, Sequence[Spot]]]) -> list[Sighting]:
    return [
        Sighting(question.sheet_id, spot.category, spot.at) for question, spots in given for spot in spots
    ]


def pairs_on(sheet_ids: Iterable[int]) -> dict[tuple[int, int], Pair]:
    return {(pair.sheet_id, pair.category_id): pair for pair in Pair.objects.filter(sheet__in=set(sheet_ids))}


def note_sightings(project: Project, sightings: Sequence[Sighting]) -> list[tuple[Sighting, Pair]]:
    """Give each sighting a pair. A category that has been seen in an image is no longer negative there."""
    if not sightings:
        return []
    current = current_categories(project, {sighting.category_id for sighting in sightings})
    pairs = pairs_on(sighting.sheet_id for sighting in sightings)
    noted = []
    for sighting in sightings:
        sheet_id, category_id, at = sighting.sheet_id, current[sighting.category_id], sighting.at
        new = Pair(sheet_id=sheet_id, category_id=category_id, x=at.x, y=at.y)
        noted.append((sighting, pairs.setdefault((sheet_id, category_id), new)))
    if added := [pair for pair in pairs.values() if pair.pk is None]:
        sql.save(added)
        _withdraw_negatives({pair.sheet_id for pair in added})
    return noted


def _withdraw_negatives(sheet_ids: Collection[int]) -> None:
    Negative.objects.filter(spotted_there(), sheet__in=sheet_ids).delete()
    Question.objects.filter(
        spotted_there(), sheet__in=sheet_ids, stage="negative", state__in=Question.UNSETTLED
    ).update(state=Question.State.WITHDRAWN)


def follow_up(project: Project, sightings: Sequence[Sighting]) -> list[int]:
    """Send each object on: to marking if its category is new to the image, else straight to outlining.

    Returns the pairs to advance.
    """
    noted = note_sightings(project, sightings)
    pairs = {pair.id: pair for _, pair in noted}
    # An object enters a pair once, so that two categories cannot pass it back and forth for ever.
    known = set(Instance.objects.filter(pair__in=pairs).values_list("pair", "x", "y"))
    instances = []
    to_mark = set()
    for sighting, pair in noted:
        at = sighting.at
        if pair.status == Pair.Status.SPOTTED:
            pair.status, pair.x, pair.y = Pair.Status.MARKING, at.x, at.y
            to_mark.add(pair.id)
        elif pair.id in to_mark:
            continue
        elif pair.status != Pair.Status.SAMPLED_OUT and (pair.id, at.x, at.y) not in known:
            known.add((pair.id, at.x, at.y))
            instances.append(Instance(pair=pair, x=at.x, y=at.y))
    sql.save(list(pairs.values()))
    sql.save(instances)
    return list(pairs)


def forget_points(given: Sequence[tuple[Question, Sequence[Point]]]) -> None:
    """Remove the pairs and objects that these clicks began, where nobody else has since answered for them."""
    clicks = {(question.sheet_id, point.x, point.y) for question, points in given for point in points}
    sheet_ids = {sheet_id for sheet_id, _, _ in clicks}
    undrawn = Instance.objects.filter(
        ~Exists(Mask.objects.filter(instance=OuterRef("pk"))),
        pair__sheet__in=sheet_ids,
        status=Instance.Status.PENDING,
        ruled_through=None,
    )
    # The spotted point of a pair that was marked has been confirmed there.
    marked = Exists(
        Question.objects.filter(
            sheet=OuterRef("pair__sheet"), pair=OuterRef("pair"), stage="mark", outcome="confirmed"
        )
    )
    undrawn = undrawn.exclude(marked, x=F("pair__x"), y=F("pair__y"))
    ids = [row[0] for row in undrawn.values_list("id", "pair__sheet", "x", "y") if row[1:] in clicks]
    Instance.objects.filter(id__in=ids).update(status=Instance.Status.WITHDRAWN)
    # A pair that has gone on to marking is decided there, by others.
    asked = Exists(Question.objects.filter(sheet=OuterRef("sheet"), pair=OuterRef("pk")))
    bare = Pair.objects.filter(~asked, sheet__in=sheet_ids, instances=None)
    Pair.objects.filter(
        id__in=[row[0] for row in bare.values_list("id", "sheet", "x", "y") if row[1:] in clicks]
    ).delete()
