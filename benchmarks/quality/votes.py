"""Real crowd votes, replayed through the product's rules. An answer of 1 stands for an approval."""

from collections import defaultdict
from pathlib import Path
from random import Random
from typing import Annotated

import typer
from msgspec.structs import replace

from annotation.errors import InputError
from benchmarks.quality.panel import (
    Panel,
    Score,
    Thresholds,
    Voter,
    adaptive_rules,
    describe,
    load_django,
    mean_figures,
)
from benchmarks.quality.vote_sets import VoteSet, read_vote_set
from crowdmask.cli.common import AsJson, count, report
from crowdmask.cli.main import explain
from pipeline.rules import PAPER, Rules

GOLD_POOL_SHARE = 0.3


def replay(vote_set: VoteSet, rules: Rules, routed: bool, seed: int) -> dict[str, float]:
    """One seed sets aside the same gold, and scores the same items, under any rules."""
    random = Random(seed)
    items = random.sample(list(vote_set.truth), len(vote_set.truth))
    split = round(GOLD_POOL_SHARE * len(items))
    gold = set(items[:split])
    voters, voters_on = [], defaultdict[str, list[Voter]](list)
    for answers in vote_set.by_worker.values():
        own_gold = sorted(gold.intersection(answers))
        voters.append(Voter(answers.__getitem__, random.sample(own_gold, len(own_gold))))
        for item in answers:
            voters_on[item].append(voters[-1])

    panel = Panel(voters, vote_set.truth, rules, random, routed)
    score = Score()
    for item in items[split:]:
        panel.settle(item, voters_on[item], score)
    return score.figures()


def votes(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Each has votes.csv and truth.csv.")
    ],
    seeds: Annotated[int, typer.Option(min=1)] = 10,
    qualifying: Annotated[int, typer.Option(min=0, max=20, help="Uncharged gold for each worker.")] = 20,
    thresholds: Thresholds = "{}",
    as_json: AsJson = False,
) -> None:
    """Replay real yes-or-no votes under the paper's rule and the adaptive one."""
    try:
        vote_sets = {str(folder): read_vote_set(folder) for folder in folders}
    except (InputError, OSError) as error:
        raise typer.BadParameter(str(explain(error))) from error
    for folder, vote_set in vote_sets.items():
        if left_out := vote_set.votes_without_truth:
            typer.echo(f"{folder}: left out {count(left_out, 'vote')} on items not in truth.csv.", err=True)
    contenders = {
        "paper": (PAPER, False),
        "paper_routed": (replace(PAPER, qualifying=qualifying), True),
        "adaptive": (replace(adaptive_rules(thresholds), qualifying=qualifying), True),
        # Where a rejection costs no redraw, one trusted vote may as well decide it.
        "adaptive_eager": (
            replace(adaptive_rules(thresholds), qualifying=qualifying, verify_reject=-1.2, verify_most=6),
            True,
        ),
    }
    load_django()
    sets = {
        folder: {
            name: mean_figures([replay(vote_set, rules, routed, seed) for seed in range(seeds)])
            for name, (rules, routed) in contenders.items()
        }
        for folder, vote_set in vote_sets.items()
    }
    means = {name: mean_figures([each[name] for each in sets.values()]) for name in contenders}
    text = "\n".join(
        f"{title}\n" + "\n".join(f"  {name:<16}{describe(figures)}" for name, figures in results.items())
        for title, results in [*sets.items(), ("Mean", means)]
    )
    report({**means, "sets": sets, "seeds": seeds, "qualifying": qualifying}, text, as_json)
