"""The rules, in words for a lead."""

from typing import Any

import msgspec

from pipeline.models import Project
from pipeline.rules import DEFAULT_RULES, RULE_SETS, Rules

MEANINGS = {
    "solo": "One person does everything, image by image. Nobody checks the masks.",
    "team": "One person does each step, and another checks every mask.",
    "paper": "The LVIS paper’s method: two blind spotting runs, and up to five votes on each decision.",
    "adaptive": "The paper’s stages for fewer answers: votes are weighed by record, and stop once sure.",
}
# Each group's title, and how the names of its thresholds begin. The last takes all that are left.
GROUPS = {
    "Spotting": ("spot_", "confirm_"),
    "Marking and outlining": ("mark_", "objections", "segment_"),
    "Counted votes": ("verify_approvals", "verify_rejections", "recall_agreeing", "recall_dissenting"),
    "Weighed votes": ("weigh_", "verify_", "recall_"),
    "Missed objects": ("follow_", "last_"),
    "Negatives and sampling": ("negative_", "positive_"),
    "Gold and training": ("gold_", "training", "qualifying"),
    "The queue": ("",),
}


def rule_sets() -> list[dict[str, Any]]:
    """From the smallest crew to the largest."""
    return [
        {"name": name, "crew": rules.smallest_crew, "meaning": MEANINGS[name]}
        for name, rules in sorted(
            RULE_SETS.items(), key=lambda item: (item[1].smallest_crew, item[0] == DEFAULT_RULES)
        )
    ]


def threshold_groups(project: Project) -> dict[str, list[dict[str, Any]]]:
    """Each threshold's JSON schema, with its value under the named rules and the lead's change, if any."""
    standard = RULE_SETS[project.rules_name]
    groups: dict[str, list[dict[str, Any]]] = {title: [] for title in GROUPS}
    for name, schema in msgspec.json.schema(Rules)["$defs"]["Rules"]["properties"].items():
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
    return groups
