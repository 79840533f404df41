"""The model of work per image, behind every estimate that is made before there are answers to measure."""

import math
from dataclasses import dataclass, replace

from pipeline.background import figures
from pipeline.models import Project
from pipeline.quality.estimates import MOST_WEIGHT
from pipeline.rules import Rules
from pipeline.sampling import SHARE_OF_IMAGES
from pipeline.simulation import crowds

COUNTED_AT_ONCE = 10_000
# An assumption, for all the workers of one run together.
SPOTTING_RUN_SECONDS = 50
# What the estimates suppose of a project whose size they do not know.
SUPPOSED_IMAGES, SUPPOSED_CATEGORIES = 1000, 20
# Allows for outlines and scenes that are sent back.
ROUNDS, REDONE = 1.3, ("segment", "verify", "scene", "review")


@dataclass(frozen=True)
class Scenery:
    """What a typical image holds."""

    objects: float
    categories: float = 0
    overlaps: float = 0


# The first is LVIS's mean. The others are assumptions.
TYPICAL = {"lvis": Scenery(11.2, categories=3.4), "amodal": Scenery(7, overlaps=7), "salient": Scenery(2)}


@dataclass(frozen=True)
class Work:
    """At one stage, for one image."""

    answers: float
    seconds_each: float


def count_images(project: Project) -> int:
    return project.sheets.count()


def images_in(project: Project) -> int | None:
    """Cheap at any size. None while a large project is first counted."""
    if (few := project.sheets[:COUNTED_AT_ONCE].count()) < COUNTED_AT_ONCE:
        return few
    counted = figures.latest(project, count_images)
    return counted.value if counted else None


def expected_work(project: Project) -> dict[str, Work]:
    """A typical image under the project's rules, by stage, with some of its drawings sent back."""
    work: dict[str, Work] = {}
    for workflow in {project.workflow, "amodal" if project.completes_masks else project.workflow}:
        each = TYPICAL[workflow]
        work |= work_per_image(workflow, project.rules, each, SUPPOSED_IMAGES, SUPPOSED_CATEGORIES)
    return {
        stage: replace(each, answers=each.answers * ROUNDS) if stage in REDONE else each
        for stage, each in work.items()
    }


def work_per_image(
    workflow: str, rules: Rules, each: Scenery, images: int, vocabulary: int
) -> dict[str, Work]:
    """By stage, with nothing redone and no gold, so a real crowd takes longer.

    `vocabulary` is the number of categories, each taken to occur somewhere.
    """
    if workflow == "amodal":
        return _scenes(rules, each)
    judges = _votes(rules, rules.verify_approvals, rules.verify_accept)
    masks = {
        "segment": Work(each.objects, crowds.POLYGON_SECONDS),
        "verify": Work(each.objects * judges, crowds.VOTE_SECONDS),
    }
    if workflow == "salient":
        return {
            "box": Work(rules.box_workers, crowds.MARKING_SECONDS + crowds.BOX_SECONDS * each.objects)
        } | masks
    pairs = min(each.categories, vocabulary)
    lacking = vocabulary - pairs
    wanted = max(rules.negative_target / images, SHARE_OF_IMAGES) * vocabulary
    negatives = lacking if rules.negative_all else min(wanted, lacking)
    return masks | {
        "spot": Work(rules.spot_runs * rules.spot_workers, SPOTTING_RUN_SECONDS / rules.spot_workers),
        "mark": _marking(rules, pairs, each.objects),
        "recall": Work(
            pairs * _votes(rules, rules.recall_agreeing, rules.recall_accept), crowds.RECALL_SECONDS
        ),
        "negative": Work(negatives * rules.negative_votes, crowds.VOTE_SECONDS),
        "look": Work(rules.last_look, crowds.RECALL_SECONDS + crowds.REVIEW_POINT_SECONDS * each.objects),
    }


def _votes(rules: Rules, counted: int, weighed: float) -> int:
    """Weighed votes are taken to come from workers whom gold has shown to be good."""
    return math.ceil(weighed / MOST_WEIGHT) if rules.weigh_votes and counted else counted


def _marking(rules: Rules, pairs: float, objects: float) -> Work:
    in_pair = objects / pairs
    if not rules.mark_in_turn:
        return Work(pairs * rules.mark_workers, crowds.MARKING_SECONDS + crowds.CLICK_SECONDS * in_pair)
    passes = min(rules.mark_workers, 1 + rules.mark_unchanged)
    on_points = in_pair * (crowds.CLICK_SECONDS + crowds.REVIEW_POINT_SECONDS * (passes - 1))
    return Work(pairs * passes, crowds.MARKING_SECONDS + on_points / passes)


def _scenes(rules: Rules, each: Scenery) -> dict[str, Work]:
    checked = rules.verify_approvals > 0
    return {
        "scene": Work(1, each.objects * (crowds.POLYGON_SECONDS + crowds.CLICK_SECONDS)),
        "review": Work(
            checked * rules.review_approvals, crowds.RECALL_SECONDS + crowds.VOTE_SECONDS * each.objects
        ),
        "order": Work(checked * each.overlaps * rules.order_votes, crowds.VOTE_SECONDS),
    }
