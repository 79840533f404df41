"""A worker's standing at one stage, from their tally. Pure; docs/method.md explains it."""

import math
from collections.abc import Sequence

from msgspec import Struct

from pipeline.quality.tallies import RECENT, Bar, Pool, Rate, Tally

PRIOR_ANSWERS = 4
AGREEMENT_PRIOR = 2
MOST_WEIGHT = 2.0
# Doubt is the chance that a worker is at the bar's `bad` level, not its `good` one.
NEWCOMER_DOUBT = 0.2
TURNING_CHANCE = 0.001
PAUSING_DOUBT = 0.85
OVERWHELMING_DOUBT = 0.99
TRUSTED_DOUBT = 0.05
GOLD_PER_DOUBT = 7
SUSPECT_GOLD_RATE = 0.25
# The share of good masks that reviewers accept, and of bad ones.
GOOD_ACCEPTED, BAD_ACCEPTED = 0.75, 0.1


class Judgement(Struct, frozen=True):
    accuracy: float
    low: float
    high: float
    easy_weight: float
    hard_weight: float
    gold_rate: float
    trusted: bool
    pause_reason: str | None


def chance_easy(weights: Sequence[float]) -> float:
    """The chance that the easy answer is the true one, given all of a question's weighed votes."""
    return (1 + math.tanh(sum(weights) / 2)) / 2


def judge(tally: Tally, pool: Pool, bar: Bar, gold_share: float = 0.05) -> Judgement:
    on_easy = tally.gold_easy.shrunk(pool.right_on_easy, PRIOR_ANSWERS)
    on_hard = tally.gold_hard.shrunk(pool.right_on_hard, PRIOR_ANSWERS)
    easy_weight, hard_weight = _weights(on_easy, on_hard)
    # Agreement can only lower a weight: the easiest answer agrees with the majority too.
    easy_limit, hard_limit = _weights(
        tally.agreed_easy.shrunk(on_easy, AGREEMENT_PRIOR), tally.agreed_hard.shrunk(on_hard, AGREEMENT_PRIOR)
    )

    # Rates move slowly, and a run of oversights is the first sign of a worker who has stopped looking.
    easy_limit *= 0.5 ** max(0, tally.overlooked - 1)

    gold = tally.gold_easy + tally.gold_hard
    accuracy = gold.shrunk((pool.right_on_easy + pool.right_on_hard) / 2, PRIOR_ANSWERS)
    low, high = wilson_interval(accuracy, gold.trials + PRIOR_ANSWERS)

    doubt = _doubt(tally, bar)
    suspect = _is_hasty(tally) or _is_coarse(tally, pool) or _disagrees(tally) or tally.overlooked >= 3
    gold_rate = (
        min(1, max(gold_share, GOLD_PER_DOUBT * doubt, SUSPECT_GOLD_RATE * suspect)) if gold_share else 0
    )
    reason = _pause_reason(tally, doubt)
    trusted = doubt < TRUSTED_DOUBT and accuracy >= bar.good - 0.03 and not suspect and not reason
    return Judgement(
        accuracy,
        low,
        high,
        min(easy_weight, easy_limit),
        max(hard_weight, hard_limit),
        gold_rate,
        trusted,
        reason,
    )


def _weights(right_on_easy: float, right_on_hard: float) -> tuple[float, float]:
    easy = math.log(right_on_easy / (1 - right_on_hard))
    hard = math.log((1 - right_on_easy) / right_on_hard)
    return min(max(easy, 0), MOST_WEIGHT), max(min(hard, 0), -MOST_WEIGHT)


def wilson_interval(mean: float, trials: float, z: float = 1.645) -> tuple[float, float]:
    """Wilson's score interval, at 90% unless told otherwise."""
    spread = z * z / trials
    half = math.sqrt(spread * mean * (1 - mean) + spread * spread / 4)
    return (mean + spread / 2 - half) / (1 + spread), (mean + spread / 2 + half) / (1 + spread)


def _doubt(tally: Tally, bar: Bar) -> float:
    prior = NEWCOMER_DOUBT / (1 - NEWCOMER_DOUBT) if len(tally.recent_gold) < RECENT else TURNING_CHANCE
    odds = _odds_bad(prior, tally.recent_gold, bar.good, bar.bad)
    good, bad = (BAD_ACCEPTED + (GOOD_ACCEPTED - BAD_ACCEPTED) * level for level in (bar.good, bar.bad))
    # Reviewers may be lax, so their approval can outweigh only a little failed gold.
    odds = max(_odds_bad(odds, tally.recent_reviews, good, bad), odds / 5)
    return odds / (1 + odds)


def _odds_bad(odds: float, results: Sequence[bool], good: float, bad: float) -> float:
    """Shiryaev's test for a change: Bayes' rule, allowing that a good worker may turn bad at any answer."""
    success, failure = bad / good, (1 - bad) / (1 - good)
    for right in results:
        odds = (odds + TURNING_CHANCE) * (success if right else failure)
    return odds


def _is_hasty(tally: Tally) -> bool:
    return tally.haste.shrunk(0, PRIOR_ANSWERS) > 0.4


def _is_coarse(tally: Tally, pool: Pool) -> bool:
    return bool(pool.vertices and tally.outlines >= 5 and tally.vertices / tally.outlines < pool.vertices / 2)


def _disagrees(tally: Tally) -> bool:
    return min(side.shrunk(0.85, PRIOR_ANSWERS) for side in (tally.agreed_easy, tally.agreed_hard)) < 0.55


def _surely_under(rate: Rate, limit: float) -> bool:
    return rate.trials >= 15 and wilson_interval(rate.hits / rate.trials, rate.trials, z=2.5)[1] < limit


def _pause_reason(tally: Tally, doubt: float) -> str | None:
    if doubt > (PAUSING_DOUBT if tally.recent_gold else OVERWHELMING_DOUBT):
        return f"Sorry, {_failures(tally)}."
    if _surely_under(tally.agreed_hard, 0.35):
        return "Sorry, you passed most of the recent tasks in which other workers found something to report."
    if _surely_under(tally.agreed_easy, 0.35) or _surely_under(tally.agreed_easy + tally.agreed_hard, 0.65):
        return "Sorry, your recent answers differed too often from those of other workers."
    if _is_hasty(tally) and ((doubt > 0.7 and tally.recent_gold) or tally.haste.shrunk(0, 1) > 0.94):
        return "Sorry, most of your recent answers came too quickly for a careful look at the image."
    return None


def _failures(tally: Tally) -> str:
    evidence = [
        (tally.recent_gold[-20:], "answers that we checked did not match the known answer"),
        (tally.recent_reviews[-20:], "reviewed outlines were sent back"),
    ]
    return ", and ".join(
        f"{results.count(False)} of your last {len(results)} {what}"
        for results, what in evidence
        if not all(results)
    )
