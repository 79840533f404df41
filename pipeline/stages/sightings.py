"""Bringing an object that somebody saw into the pipeline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from annotation.errors import InputError
from annotation.models import Category, Instance, Negative, Pair
from pipeline import sql
from pipeline.models import Project, Question
from pipeline.sampling import spotted_there
from pipeline.stages.base import Point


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
    for sighting, pair in noted:
        at = sighting.at
        if pair.status == Pair.Status.SPOTTED:
            pair.status, pair.x, pair.y = Pair.Status.MARKING, at.x, at.y
        elif pair.status != Pair.Status.SAMPLED_OUT and (pair.id, at.x, at.y) not in known:
            known.add((pair.id, at.x, at.y))
            instances.append(Instance(pair=pair, x=at.x, y=at.y))
    sql.save(list(pairs.values()))
    sql.save(instances)
    return list(pairs)
