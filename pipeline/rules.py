"""How many answers settle a question: the named rule sets, and a lead's changes to them."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotation.errors import InputError

Count = Annotated[int, Meta(ge=1, le=15)]


class Rules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    spot_runs: Annotated[int, Meta(ge=1, le=2, description="Blind spotting runs per image")] = 1
    spot_workers: Annotated[Count, Meta(description="Workers who must find nothing more in a run")] = 1
    mark_workers: Annotated[Count, Meta(description="Workers who mark each category's objects")] = 1
    objections: Annotated[Count, Meta(description="Workers who must agree to drop a marked object")] = 2
    segment_rounds: Annotated[Count, Meta(description="Outlines tried before an object fails")] = 4
    verify_approvals: Annotated[
        int, Meta(ge=0, le=15, description="Approvals that accept a mask; 0 turns verification off")
    ] = 1
    verify_rejections: Annotated[Count, Meta(description="Rejections that send a mask back")] = 1
    recall_agreeing: Annotated[Count, Meta(description="Votes that make a category exhaustive")] = 1
    recall_dissenting: Annotated[Count, Meta(description="Votes that make it not exhaustive")] = 1
    negative_votes: Annotated[Count, Meta(description="Votes of “absent” that make a negative")] = 1
    negative_target: Annotated[
        int, Meta(ge=0, description="Negative images per category, or 1% of the images if that is more")
    ] = 20
    negative_all: Annotated[bool, Meta(description="Check every candidate image for negatives")] = False
    positive_cap: Annotated[
        int, Meta(ge=0, description="Most images per category, or 1% if that is more; 0 for no cap")
    ] = 0
    lease_minutes: Annotated[int, Meta(ge=1, le=1440, description="Minutes that a task is held")] = 15
    images_per_worker: Annotated[
        int, Meta(ge=1, le=1000, description="Most images in progress, per member of the crew")
    ] = 10

    @property
    def smallest_crew(self) -> int:
        """The fewest people with whom every question can get all the answers it may need."""
        judges = self.verify_approvals + self.verify_rejections - 1 if self.verify_approvals else 0
        return max(
            self.spot_runs * self.spot_workers,
            self.mark_workers,
            self.objections,
            judges + 1,
            self.recall_agreeing + self.recall_dissenting - 1,
            self.negative_votes,
        )


TEAM = Rules()
RULE_SETS = {
    "paper": replace(
        TEAM,
        spot_runs=2,
        spot_workers=3,
        mark_workers=5,
        verify_approvals=4,
        verify_rejections=2,
        recall_agreeing=4,
        recall_dissenting=2,
        negative_votes=5,
        positive_cap=1000,
    ),
    "team": TEAM,
    "solo": replace(TEAM, objections=1, verify_approvals=0),
}
DEFAULT_RULES = "paper"


def rules_named(name: str, thresholds: Mapping[str, Any]) -> Rules:
    if name not in RULE_SETS:
        raise InputError(f"There are no rules named “{name}”. Choose from {', '.join(RULE_SETS)}.")
    if not thresholds:
        return RULE_SETS[name]
    try:
        return msgspec.convert(msgspec.structs.asdict(RULE_SETS[name]) | dict(thresholds), Rules)
    except msgspec.ValidationError as error:
        raise InputError(f"A threshold is not valid: {error}") from error


def rules_for_crew(people: int) -> str:
    """The most careful rule set that this many people can finish."""
    return next(
        name for name in (DEFAULT_RULES, "team", "solo") if RULE_SETS[name].smallest_crew <= max(people, 1)
    )
