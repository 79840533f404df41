"""What the explorer's pages and API routes share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from rest_framework import serializers

from annotation.errors import InputError
from annotation.models import Instance, Mask, Sheet
from frontend.pages.paging import BEYOND, KeyPage
from pipeline.models import Project
from pipeline.oversight import acts
from pipeline.oversight.browsing import DOUBTS, Filters, search

# Each act, what it acts on, and the way there from a mask.
ACTS: dict[str, tuple[Callable[[Project, User, Collection[int], str], int], str, str]] = {
    "accept": (acts.accept, "masks", "pk"),
    "reject": (acts.reject, "objects", "instance"),
    "requeue": (acts.requeue, "objects", "instance"),
    "make_gold": (acts.make_gold, "images", "instance__pair__sheet__image"),
}


def _id(about: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=BEYOND, required=False, help_text=about)


class QuerySerializer(serializers.Serializer[Any]):
    images = serializers.BooleanField(required=False, help_text="List images, and not masks.")
    category = _id("A category's id.")
    worker = _id("The id of the member who drew.")
    stage = serializers.CharField(required=False, help_text="The stage at which it waits.")
    status = serializers.CharField(required=False, help_text="Of the mask, or of the image.")
    doubt = serializers.ChoiceField(list(DOUBTS), required=False)
    after = _id("From the page before.")
    before = _id("Go backwards from here.")
    last = serializers.BooleanField(required=False, help_text="Begin at the end.")


def statuses(images: bool) -> list[str]:
    return list((Sheet if images else Mask).Status.values)


def explore(project: Project, query: Mapping[str, Any], size: int) -> tuple[Filters, KeyPage[Any]]:
    checked = QuerySerializer(data={name: query[name] for name in query if query[name]})
    if not checked.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in checked.errors.items()))
    asked = dict(checked.validated_data)
    after, before, last = (asked.pop(name, None) for name in ("after", "before", "last"))
    filters = Filters(**asked)
    for name, choices in [("status", statuses(filters.images)), ("stage", project.stage_names)]:
        if name in asked and asked[name] not in choices:
            raise InputError(f"The {name} must be one of {', '.join(choices)}.")
    owned: dict[str, QuerySet[Any]] = {"category": project.categories.all(), "worker": project.members.all()}
    for name, own in owned.items():
        if name in asked and not own.filter(pk=asked[name]).exists():
            raise InputError(f"This project has no {name} {asked[name]}.")
    if before or last:
        found = search(project, filters, before, False, size)
        if found.last or last:
            return filters, KeyPage(found.rows[::-1], found.last, before and (found.first or before - 1))
    found = search(project, filters, after, True, size)
    return filters, KeyPage(found.rows, after and (found.first or after + 1), found.last)


def objects_in(project: Project) -> QuerySet[Instance]:
    objects = Instance.objects.filter(pair__sheet__replica=project.replica)
    return objects.select_related("pair__sheet__image", "pair__category")


def masks_in(project: Project) -> QuerySet[Mask]:
    masks = Mask.objects.filter(instance__pair__sheet__replica=project.replica)
    return masks.select_related("instance__pair__sheet__image", "instance__pair__category")
