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
    assist: Annotated[bool, Meta(description="A model offers outlines from workers’ clicks")] = True
    segment_rounds: Annotated[Count, Meta(description="Outlines or scenes tried before giving up")] = 4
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
    weigh_votes: Annotated[
        bool, Meta(description="Weigh votes by standing at stages 4 and 5, in place of counting them")
    ] = False
    verify_accept: Annotated[
        float, Meta(gt=0, le=30, description="Sum of weighed votes that accepts a mask")
    ] = 4.0
    verify_reject: Annotated[
        float, Meta(ge=-30, lt=0, description="Sum of weighed votes that rejects a mask")
    ] = -2.5
    verify_most: Annotated[Count, Meta(description="Most weighed votes on a mask")] = 7
    recall_accept: Annotated[
        float, Meta(gt=0, le=30, description="Sum of weighed votes that makes a category exhaustive")
    ] = 4.0
    recall_reject: Annotated[
        float, Meta(ge=-30, lt=0, description="Sum of weighed votes that makes it not exhaustive")
    ] = -1.5
    recall_most: Annotated[Count, Meta(description="Most weighed votes on whether it is exhaustive")] = 5
    mark_in_turn: Annotated[
        bool, Meta(description="Markers see the points so far, and add to or dispute them")
    ] = False
    mark_unchanged: Annotated[Count, Meta(description="Unchanged passes that end marking in turn")] = 2
    mark_denials: Annotated[
        Count, Meta(description="Lead of denials that ends marking in turn, for what both runs spotted")
    ] = 2
    confirm_lone_spots: Annotated[
        bool, Meta(description="A category that only one run spots goes on to marking too")
    ] = False
    follow_finds: Annotated[
        bool, Meta(description="What is found at stages 5 and 6 is clicked, and goes back to be outlined")
    ] = True
    last_look: Annotated[bool, Meta(description="Each image ends with one look at all its masks")] = False
    box_workers: Annotated[Count, Meta(description="Workers who box what stands out in an image")] = 1
    box_agreeing: Annotated[Count, Meta(description="Boxes that must agree for an object to be salient")] = 1
    review_approvals: Annotated[Count, Meta(description="Reviewers who must accept a scene")] = 1
    order_votes: Annotated[Count, Meta(description="Matching votes that settle which region is in front")] = 1
    gold_share: Annotated[
        float, Meta(ge=0, le=0.5, description="Share of a proven worker’s tasks that are gold")
    ] = 0.05
    training: Annotated[
        int, Meta(ge=0, le=20, description="Practice tasks with feedback, before each stage")
    ] = 2
    qualifying: Annotated[
        int, Meta(ge=0, le=50, description="Gold tasks that a worker answers before real work at a stage")
    ] = 6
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
            self.box_workers,
            max(self.review_approvals, 2 * self.order_votes - 1) + 1 if judges else 1,
        )


TEAM = Rules()
PAPER = replace(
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
    box_workers=5,
    box_agreeing=3,
    order_votes=2,
    follow_finds=False,
    assist=False,
)
RULE_SETS = {
    "adaptive": replace(
        PAPER,
        weigh_votes=True,
        mark_in_turn=True,
        confirm_lone_spots=True,
        follow_finds=True,
        last_look=True,
        positive_cap=0,
        assist=True,
    ),
    "paper": PAPER,
    "team": TEAM,
    "solo": replace(TEAM, objections=1, verify_approvals=0),
}
DEFAULT_RULES = "adaptive"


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
