"""Simulated workers who cheat, slip or simply keep going, against the product's standings."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from statistics import median
from typing import Annotated, Any

import typer

from benchmarks.quality.panel import (
    Panel,
    Score,
    Thresholds,
    Voter,
    adaptive_rules,
    load_django,
    mean_figures,
)
from crowdmask.cli.common import AsJson, report
from pipeline.quality.estimates import judge
from pipeline.quality.tallies import DRAWING, SEARCHING, VOTING, Bar, Pool, Tally
from pipeline.rules import PAPER, RULE_SETS, Rules
from pipeline.simulation.crowds import AVERAGE, Skill, hire, succeeds

ADAPTIVE = RULE_SETS["adaptive"]
WORKERS = 20
CHEATS = WORKERS // 5
GOLD_POOL = 60
GOOD_MASKS = 0.75
SPAMMER_ANSWERS = 30
# The gold accuracy of a careful worker, an average one and a spammer.
LEVELS = {
    "voting": (VOTING, 0.95, 0.83, 0.5),
    "searching": (SEARCHING, 0.85, 0.7, 0.4),
    "drawing": (DRAWING, 0.88, 0.75, 0.08),
}


class Job:
    """Masks to verify, of which some are gold, and the ways in which a worker may answer."""

    def __init__(self, items: int, seed: int, gold: int = GOLD_POOL) -> None:
        self.random = Random(seed)
        self.gold = {f"gold {seed} {n}": n % 2 == 0 for n in range(gold)}
        self.work = {f"{seed} {n}": self.random.random() < GOOD_MASKS for n in range(items)}
        self.truth = self.gold | self.work
        self.second_half = False

    def honest(self, skill: Skill, item: str) -> bool:
        return self.truth[item] == succeeds(skill.votes_right, item, self.random)

    def passing_gold(self, skill: Skill, item: str) -> bool:
        return self.gold.get(item, True)

    def turning_lazy(self, skill: Skill, item: str) -> bool:
        return self.second_half or self.honest(skill, item)

    def turning_random(self, skill: Skill, item: str) -> bool:
        return self.random.random() < 0.5 if self.second_half else self.honest(skill, item)

    def lazy(self, skill: Skill, item: str) -> bool:
        return True

    def panel(self, rules: Rules, cheat: "Habit", skills: Sequence[Skill] = ()) -> Panel:
        """A vetted crowd unless skills are given. The first fifth have the cheat's habit."""
        voters = [
            Voter(
                partial(cheat if n < CHEATS else Job.honest, self, skill),
                self.random.sample(list(self.gold), len(self.gold)),
            )
            for n, skill in enumerate(skills or hire("vetted", WORKERS, self.random))
        ]
        return Panel(voters, self.truth, rules, self.random, routed=rules is not PAPER)


Habit = Callable[[Job, Skill, str], bool]


def against_paper(
    adaptive: Rules, cheat: Habit, items: int, seeds: int, gold: int = GOLD_POOL
) -> dict[str, dict[str, float]]:
    def run(rules: Rules, seed: int) -> dict[str, float]:
        job, score = Job(items, seed, gold), Score()
        panel = job.panel(rules, cheat)
        for n, item in enumerate(job.work):
            job.second_half = n >= items / 2
            panel.settle(item, panel.voters, score)
        return score.figures()

    return {
        name: mean_figures([run(rules, seed) for seed in range(seeds)])
        for name, rules in (("paper", PAPER), ("adaptive", adaptive))
    }


def lazy_weights(rules: Rules, items: int, seed: int) -> dict[str, float]:
    """With no gold, the weight of an approval by those who always approve."""
    job = Job(items, seed, gold=0)
    panel = job.panel(rules, Job.lazy)
    lazy = panel.voters[:CHEATS]
    first = highest = lazy[0].standing.easy_weight
    for item in job.work:
        panel.settle(item, panel.voters, Score())
        highest = max(highest, *(voter.standing.easy_weight for voter in lazy))
    return {"first": first, "highest": highest, "last": max(voter.standing.easy_weight for voter in lazy)}


def drift(rules: Rules, items: int, seeds: int) -> dict[str, dict[str, float]]:
    """Identical, average workers: the first third of a run and the last. Their gold runs out on the way."""
    thirds = [Score(), Score(), Score()]
    for seed in range(seeds):
        job = Job(items, seed)
        panel = job.panel(rules, Job.honest, [AVERAGE] * WORKERS)
        for n, item in enumerate(job.work):
            panel.settle(item, panel.voters, thirds[3 * n // items])
    return {"early": mean_figures([thirds[0].figures()]), "late": mean_figures([thirds[2].figures()])}


def career(bar: Bar, accuracy: float, answers: int, random: Random) -> tuple[int | None, Tally]:
    """The answer at which gold alone pauses a worker, if any. Gold never runs out, and training counts."""
    tally, pool, gold_rate = Tally(), Pool.of([]), 1.0
    for answer in range(ADAPTIVE.training + 1, answers + 1):
        if tally.gold_answers < ADAPTIVE.qualifying or random.random() < gold_rate:
            tally.add_gold(random.random() < 0.5, random.random() < accuracy)
            standing = judge(tally, pool, bar, ADAPTIVE.gold_share)
            if standing.pause_reason:
                return answer, tally
            gold_rate = standing.gold_rate
    return None, tally


def pauses(stage: str, workers: int, answers: int) -> dict[str, float]:
    bar, *levels = LEVELS[stage]
    random = Random(0)
    careful, average, spammers = (
        [career(bar, level, answers, random) for _ in range(workers)] for level in levels
    )
    caught = [at or answers for at, _ in spammers]
    return {
        "spammers_paused_within_30": sum(at <= SPAMMER_ANSWERS for at in caught) / workers,
        "spammer_median_answers": median(caught),
        "careful_ever_paused": sum(at is not None for at, _ in careful) / workers,
        "average_ever_paused": sum(at is not None for at, _ in average) / workers,
        "careful_gold_share": round(sum(tally.gold_answers for _, tally in careful) / workers / answers, 4),
    }


def guards(
    items: Annotated[int, typer.Option(min=10, help="Masks to verify in each run.")] = 2000,
    seeds: Annotated[int, typer.Option(min=1)] = 10,
    thresholds: Thresholds = "{}",
    as_json: AsJson = False,
) -> None:
    """Test the standings on simulated cheats, spammers and long runs."""
    rules = adaptive_rules(thresholds)
    load_django()
    result: dict[str, dict[str, Any]] = {
        "honest": against_paper(rules, Job.honest, items, seeds),
        "passing_gold": against_paper(rules, Job.passing_gold, items, seeds),
        "turning_lazy": against_paper(rules, Job.turning_lazy, items, seeds),
        "turning_random": against_paper(rules, Job.turning_random, items, seeds),
        "lazy_without_gold": against_paper(rules, Job.lazy, items, seeds, gold=0)
        | {"weight": mean_figures([lazy_weights(rules, items, seed) for seed in range(seeds)])},
        "drift": drift(rules, 3 * items, seeds),
        "pauses": {stage: pauses(stage, 100 * seeds, items) for stage in LEVELS},
    }
    text = "\n".join(
        f"{guard:<18}{row:<10}" + "  ".join(f"{name} {value:g}" for name, value in figures.items())
        for guard, rows in result.items()
        for row, figures in rows.items()
    )
    report(result, text, as_json)
