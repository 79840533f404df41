"""How good simulated workers are, and how long their answers would take a person."""

import math
from dataclasses import dataclass
from random import Random
from statistics import NormalDist

from annotation.errors import InputError


@dataclass(frozen=True)
class Skill:
    name: str
    votes_right: float
    draws_well: float
    notices: float


PERFECT = Skill("perfect", 1, 1, 1)
CAREFUL = Skill("careful", 0.95, 0.90, 0.97)
AVERAGE = Skill("average", 0.83, 0.78, 0.92)
SLOPPY = Skill("sloppy", 0.68, 0.55, 0.75)
SPAMMER = Skill("spammer", 0.50, 0.05, 0.40)

CROWDS = {
    "perfect": {PERFECT: 1.0},
    "vetted": {CAREFUL: 0.60, AVERAGE: 0.30, SLOPPY: 0.10},
    "open": {CAREFUL: 0.29, AVERAGE: 0.25, SLOPPY: 0.22, SPAMMER: 0.24},
}

# The share of the variance in success that belongs to the item: some items are hard for everybody.
SHARED_DIFFICULTY = 0.4
# People overlook more once others' points or masks are shown.
OVERLOOKED_IN_TURN = 1.3

POLYGON_SECONDS = 79
VOTE_SECONDS = 3.5
RECALL_SECONDS = 6
MARKING_SECONDS = 5
CLICK_SECONDS = 1
BOX_SECONDS = 7
REVIEW_POINT_SECONDS = 0.3


def hire(crowd: str, workers: int, random: Random) -> list[Skill]:
    """Workers in the crowd's proportions, as nearly as their number allows, in a random order."""
    if crowd not in CROWDS:
        raise InputError(f"There is no crowd named “{crowd}”. Choose from {', '.join(CROWDS)}.")
    shares = CROWDS[crowd]
    skills: list[Skill] = []
    for hired in range(1, workers + 1):
        skills.append(max(shares, key=lambda skill: shares[skill] * hired - skills.count(skill)))
    random.shuffle(skills)
    return skills


def succeeds(chance: float, item: object, random: Random) -> bool:
    """True with this chance over all items, but less often on one that is hard."""
    if chance >= 1:
        return True
    difficulty = Random(repr(item)).gauss()
    luck = math.sqrt(SHARED_DIFFICULTY) * difficulty + math.sqrt(1 - SHARED_DIFFICULTY) * random.gauss()
    return luck < NormalDist().inv_cdf(chance)
