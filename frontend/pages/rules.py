"""The rules, in words for a lead."""

from typing import Any

import msgspec

from frontend.pages.workflows import WORKFLOWS
from pipeline.models import Project
from pipeline.pay.rates import price_of
from pipeline.planning import SUPPOSED_CATEGORIES, TYPICAL, work_per_image
from pipeline.rules import DEFAULT_RULES, RULE_SETS, Rules

# Each group's title, and how the names of its thresholds begin. The last takes all that are left.
GROUPS = {
    "Spotting": ("spot_", "confirm_"),
    "Marking": ("mark_",),
    "Boxing": ("box_",),
    "Outlining": ("objections", "segment_", "assist"),
    "Reviewing scenes": ("review_", "order_"),
    "Counted votes": ("verify_approvals", "verify_rejections", "recall_agreeing", "recall_dissenting"),
    "Weighed votes": ("weigh_", "verify_", "recall_"),
    "Missed objects": ("follow_", "last_"),
    "Negatives and sampling": ("negative_", "positive_"),
    "Gold and training": ("gold_", "training", "qualifying"),
    "The queue": ("",),
}
# The thresholds that matter only in a project that has this stage.
NEED_STAGE = {
    "spot": ("spot_", "confirm_", "mark_", "recall_", "follow_", "last_", "negative_", "positive_"),
    "box": ("box_",),
    "verify": ("objections", "weigh_", "verify_"),
    "review": ("review_", "order_"),
}


def rule_sets() -> list[dict[str, Any]]:
    """From the smallest crew to the largest."""
    return [
        {
            "name": name,
            "crew": rules.smallest_crew,
            "meanings": {key: workflow.rules[name] for key, workflow in WORKFLOWS.items()},
        }
        for name, rules in sorted(
            RULE_SETS.items(), key=lambda item: (item[1].smallest_crew, item[0] == DEFAULT_RULES)
        )
    ]


def costed_rule_sets(project: Project, images: int) -> list[dict[str, Any]]:
    """Each set with its modelled work for this many images. The set in use has the lead's thresholds."""
    vocabulary = project.vocabulary.count() or SUPPOSED_CATEGORIES
    costed = []
    for choice in rule_sets():
        rules = project.rules if choice["name"] == project.rules_name else RULE_SETS[choice["name"]]
        work = work_per_image(project.workflow, rules, TYPICAL[project.workflow], images, vocabulary)
        answers = sum(each.answers for each in work.values())
        seconds = sum(each.answers * each.seconds_each for each in work.values())
        pay = price_of(
            project, {stage: each.answers * images for stage, each in work.items()}, seconds * images
        )
        each_image = {"answers": answers, "minutes": seconds / 60, "pay": pay / images}
        in_all = {"answers": answers * images, "hours": seconds * images / 3600, "pay": pay}
        costed.append(choice | {"crew": rules.smallest_crew, "each": each_image, "all": in_all})
    return costed


def threshold_groups(project: Project) -> dict[str, list[dict[str, Any]]]:
    """Each threshold's JSON schema, with its value under the named rules and the lead's change, if any."""
    standard = RULE_SETS[project.rules_name]
    groups: dict[str, list[dict[str, Any]]] = {title: [] for title in GROUPS}
    unused = tuple(
        start for stage, starts in NEED_STAGE.items() if stage not in project.stage_names for start in starts
    )
    for name, schema in msgspec.json.schema(Rules)["$defs"]["Rules"]["properties"].items():
        if name.startswith(unused) and name not in project.thresholds:
            continue
        title = next(title for title, starts in GROUPS.items() if name.startswith(starts))
        groups[title].append(
            schema
            | {
                "name": name,
                "standard": getattr(standard, name),
                "changed": project.thresholds.get(name),
                "least": schema.get("minimum", schema.get("exclusiveMinimum")),
                "most": schema.get("maximum", schema.get("exclusiveMaximum")),
            }
        )
    return {title: thresholds for title, thresholds in groups.items() if thresholds}
