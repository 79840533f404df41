"""Voters who settle yes-or-no items through the product's decision and standing code, with no database."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
import typer

from annotation.errors import InputError
from pipeline.quality.estimates import Judgement, chance_easy, judge
from pipeline.quality.tallies import VOTING, Pool, Tally
from pipeline.rules import Rules, rules_named

POOL_REFRESH_ITEMS = 25


Thresholds = Annotated[str, typer.Option(help='Changes to the adaptive rules, as in {"verify_reject": -2}.')]


def adaptive_rules(thresholds: str) -> Rules:
    try:
        return rules_named("adaptive", msgspec.json.decode(thresholds, type=dict[str, Any]))
    except (InputError, msgspec.DecodeError) as error:
        raise typer.BadParameter(str(error), param_hint="--thresholds") from error


def load_django() -> None:
    """The stages import models. No database is opened, and the user's own home is left alone."""
    import django

    with TemporaryDirectory() as home:
        os.environ.update(CROWDMASK_HOME=home, DJANGO_SETTINGS_MODULE="crowdmask.settings")
        django.setup()


@dataclass
class Voter:
    approves: Callable[[str], bool]
    # The gold items that this voter has yet to see.
    gold: list[str]
    tally: Tally = field(default_factory=Tally)
    standing: Judgement = field(default_factory=lambda: judge(Tally(), Pool.of([]), VOTING))
    paused: bool = False


@dataclass
class Score:
    # Items, by (truth, outcome).
    outcomes: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    votes: int = 0
    gold: int = 0

    def figures(self) -> dict[str, float]:
        count = self.outcomes
        return {
            "false_accept": count[False, True] / max(1, count[False, True] + count[False, False]),
            "false_reject": count[True, False] / max(1, count[True, False] + count[True, True]),
            "answers_per_item": (self.votes + self.gold) / count.total(),
            "gold_per_item": self.gold / count.total(),
        }


class Panel:
    """Unless `routed`, there is no gold and no standing: voters come at random, as in the paper."""

    def __init__(
        self, voters: Sequence[Voter], truth: Mapping[str, bool], rules: Rules, random: Random, routed: bool
    ) -> None:
        self.voters, self.truth, self.rules, self.random, self.routed = voters, truth, rules, random, routed
        self.pool = Pool.of([])
        self.settled = 0
        if routed:
            for voter in voters:
                while voter.gold and voter.tally.gold_answers < rules.qualifying and not voter.paused:
                    self._ask_gold(voter)

    def settle(self, item: str, voters: Sequence[Voter], score: Score) -> None:
        """Ask these voters, at most once each, until stage 4's rule decides."""
        from pipeline.stages import STAGES
        from pipeline.stages.base import AskMore, Vote
        from pipeline.stages.verify import VerifyAnswer

        if self.settled % POOL_REFRESH_ITEMS == 0:
            self.pool = Pool.of(voter.tally for voter in self.voters)
            for voter in self.voters:
                self._judge(voter)
        self.settled += 1

        stage, waiting = STAGES["verify"], list(voters)
        asked: list[Voter] = []
        votes: list[Vote[VerifyAnswer]] = []
        while isinstance(outcome := stage.decide(votes, self.rules), AskMore):
            contested = len({vote.answer.approve for vote in votes}) > 1
            if not (chosen := self._next_voter(waiting, contested, score)):
                outcome = stage.cautious_outcome
                break
            waiting = [voter for voter in waiting if voter is not chosen]
            approve = chosen.approves(item)
            weight = chosen.standing.easy_weight if approve else chosen.standing.hard_weight
            asked.append(chosen)
            votes.append(Vote(VerifyAnswer(approve), weight=weight))

        chance = chance_easy([vote.weight for vote in votes])
        for voter, vote in zip(asked, votes, strict=True):
            voter.tally.add_agreement(vote.answer.approve, chance)
            self._judge(voter)
        score.votes += len(votes)
        score.outcomes[self.truth[item], outcome == "accepted"] += 1

    def _next_voter(self, waiting: Sequence[Voter], contested: bool, score: Score) -> Voter | None:
        """Voters arrive at random. Each may be given gold instead, and then the question waits."""
        while eligible := [voter for voter in waiting if not voter.paused]:
            trusted = [voter for voter in eligible if contested and voter.standing.trusted]
            voter = self.random.choice(trusted or eligible)
            if not (self.routed and voter.gold and self.random.random() < voter.standing.gold_rate):
                return voter
            self._ask_gold(voter)
            score.gold += 1
        return None

    def _ask_gold(self, voter: Voter) -> None:
        item = voter.gold.pop()
        voter.tally.add_gold(self.truth[item], voter.approves(item) == self.truth[item])
        self._judge(voter)

    def _judge(self, voter: Voter) -> None:
        if self.routed and not voter.paused:
            voter.standing = judge(voter.tally, self.pool, VOTING, self.rules.gold_share)
            voter.paused = voter.standing.pause_reason is not None


def mean_figures(runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: round(sum(run[name] for run in runs) / len(runs), 4) for name in runs[0]}


def describe(figures: Mapping[str, float]) -> str:
    return (
        f"{figures['false_accept']:6.1%} false accepts, {figures['false_reject']:6.1%} false rejects, "
        f"{figures['answers_per_item']:.2f} answers per item"
    )
