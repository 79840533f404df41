"""Drawing with a model's help beside drawing by hand. Workers choose which, so this is no experiment."""

from typing import get_args

from django.db.models import Count, Q, QuerySet, Sum
from msgspec import Struct

from pipeline.models import Answer, Project, Question
from pipeline.stages.messages import Help

HAND, ASSISTED = "hand", "assisted"
SCENES_AT_ONCE = 200


class Way(Struct):
    """The counted drawings that were made in one way. A drawing is one mask, or a scene of several."""

    drawings: int = 0
    masks: int = 0
    seconds: float = 0
    judged: int = 0
    accepted: int = 0

    @property
    def seconds_per_mask(self) -> float | None:
        return self.seconds / self.masks if self.masks else None


def compare_assistance(project: Project) -> dict[str, dict[str, Way]]:
    """By drawing stage, then by way. This reads answers, so only those who want it order it."""
    counts = {"segment": _outlines, "scene": _scenes}
    return {stage: count(project) for stage, count in counts.items() if stage in project.stage_names}


def _outlines(project: Project) -> dict[str, Way]:
    ways = {name: Way() for name in (HAND, ASSISTED, *get_args(Help))}
    outlines = _drawn(project, "segment").filter(content__result__kind="outline")
    for how, count, seconds in outlines.values_list("content__result__assistance").annotate(
        Count("id"), Sum("seconds")
    ):
        for name in _ways_of(how):
            ways[name].drawings += count
            ways[name].masks += count
            ways[name].seconds += seconds
    # Round 0 is an imported draft, which nobody here drew.
    verdicts = _settled(project, "verify").filter(round__gt=0).values_list("mask__assistance")
    for how, judged, accepted in verdicts.annotate(
        Count("id"), good=Count("id", filter=Q(outcome="accepted"))
    ):
        for name in _ways_of(how):
            ways[name].judged += judged
            ways[name].accepted += accepted
    return ways


def _ways_of(assistance: str | None) -> list[str]:
    return [ASSISTED, assistance] if assistance else [HAND]


def _scenes(project: Project) -> dict[str, Way]:
    """A scene is timed and reviewed as a whole, so it is assisted if any of its regions is."""
    ways = {HAND: Way(), ASSISTED: Way()}
    outcomes = dict(_settled(project, "review").values_list("key", "outcome"))
    scenes = _drawn(project, "scene").values_list("id", "seconds", "content")
    for id, seconds, content in scenes.iterator(SCENES_AT_ONCE):
        regions, outcome = content["regions"], outcomes.get(str(id))
        way = ways[ASSISTED if any(region.get("assistance") for region in regions) else HAND]
        way.drawings += 1
        way.masks += len(regions)
        way.seconds += seconds
        way.judged += outcome is not None
        way.accepted += outcome == "accepted"
    return ways


def _drawn(project: Project, stage: str) -> QuerySet[Answer]:
    return Answer.objects.filter(question__in=_settled(project, stage), counted=True)


def _settled(project: Project, stage: str) -> QuerySet[Question]:
    return project.questions.filter(state=Question.State.SETTLED, stage=stage)
