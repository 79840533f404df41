"""The rules, in words for a lead."""

from typing import Any

import msgspec

from pipeline.models import Project
from pipeline.rules import DEFAULT_RULES, RULE_SETS, Rules

MEANINGS = {
    "solo": "One person does everything, image by image. Nobody checks the masks.",
    "team": "One person does each step, and another checks every mask.",
    "paper": "The LVIS paper's method: two blind spotting runs, and up to five votes on each decision.",
    "adaptive": "The same stages with fewer answers: votes are weighed by each worker’s record, and stop once sure.",
}


def rule_sets() -> list[dict[str, Any]]:
    """From the smallest crew to the largest."""
    return [
        {"name": name, "crew": rules.smallest_crew, "meaning": MEANINGS[name]}
        for name, rules in sorted(RULE_SETS.items(), key=lambda item: (item[1].smallest_crew, item[0] == DEFAULT_RULES))
    ]


def thresholds(project: Project) -> list[dict[str, Any]]:
    """Each threshold's JSON schema, with its value under the named rules and the lead's change, if any."""
    fields = msgspec.json.schema(Rules)["$defs"]["Rules"]["properties"]
    standard = RULE_SETS[project.rules_name]
    return [
        schema | {"name": name, "standard": getattr(standard, name), "changed": project.thresholds.get(name)}
        for name, schema in fields.items()
    ]
