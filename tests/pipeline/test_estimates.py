import msgspec
import pytest

from pipeline.quality.estimates import chance_easy, judge
from pipeline.quality.tallies import DRAWING, VOTING, Pool, Tally
from pipeline.rules import RULE_SETS

NOBODY = Pool.of([])


def after_gold(*results):
    tally = Tally()
    for n, right in enumerate(results):
        tally.add_gold(n % 2 == 0, bool(right))
    return tally


def proven():
    return after_gold(*[1] * 20)


def test_a_newcomer_is_unproven_and_cannot_decide_alone():
    newcomer, rules = judge(Tally(), NOBODY, VOTING), RULE_SETS["adaptive"]
    assert (newcomer.trusted, newcomer.pause_reason) == (False, None)
    assert newcomer.gold_rate > 0.5
    assert rules.verify_reject < newcomer.hard_weight < 0 < newcomer.easy_weight < rules.verify_accept / 3
    tally = Tally()
    assert {tally.agreement, tally.rejection_rate, tally.mean_vertices, tally.hasty_share} == {None}


def test_right_gold_earns_trust_and_less_gold_but_never_the_power_to_accept_alone():
    newcomer, standing = judge(Tally(), NOBODY, VOTING), judge(proven(), NOBODY, VOTING, 0.07)
    assert standing.trusted and standing.gold_rate == 0.07
    assert newcomer.easy_weight < standing.easy_weight < RULE_SETS["adaptive"].verify_accept
    assert newcomer.low < standing.low < standing.accuracy < standing.high <= 1


def test_a_contrary_worker_has_no_weight_rather_than_a_reversed_one():
    standing = judge(after_gold(*[0] * 12), NOBODY, VOTING)
    assert standing.easy_weight == standing.hard_weight == 0


def test_slipping_raises_gold_and_then_pauses_with_the_evidence():
    slipping = judge(after_gold(*[1] * 20, 0, 0, 0), NOBODY, VOTING)
    assert slipping.gold_rate > 0.2 and not slipping.trusted and not slipping.pause_reason
    assert "8 of your last 20" in judge(after_gold(*[1] * 20, *[0] * 8), NOBODY, VOTING).pause_reason


@pytest.mark.parametrize("start", [Tally, proven])
def test_agreement_never_raises_a_weight(start):
    tally = start()
    before = judge(tally, NOBODY, VOTING)
    for n in range(200):
        tally.add_agreement(n % 2 == 0, 0.99 if n % 2 == 0 else 0.01)
    after = judge(tally, NOBODY, VOTING)
    assert (after.easy_weight, after.hard_weight) == (before.easy_weight, before.hard_weight)


def test_approving_what_others_reject_costs_weight_despite_perfect_gold():
    tally = proven()
    for n in range(200):
        tally.add_agreement(True, 0.02 if n % 5 == 0 else 0.98)
    standing = judge(tally, NOBODY, VOTING)
    assert standing.easy_weight < 0.2 and "other workers" in standing.pause_reason


def test_without_gold_only_a_long_run_of_rejections_pauses():
    tally, reasons = Tally(), []
    for _ in range(12):
        tally.add_review(False)
        reasons.append(judge(tally, NOBODY, DRAWING).pause_reason)
    assert not any(reasons[:9]) and "12 of your last 12 reviewed outlines" in reasons[-1]


def test_lax_reviewers_do_not_hide_failed_gold():
    tally = after_gold(*[0] * 6)
    for _ in range(40):
        tally.add_review(True)
    assert judge(tally, NOBODY, DRAWING).pause_reason


def test_haste_costs_trust_and_pauses_only_when_extreme_or_with_wrong_answers():
    def hurried(tally, answers, seconds=0.1):
        for _ in range(answers):
            tally.add_pace(seconds, None, VOTING)
        return judge(tally, NOBODY, VOTING)

    hasty = hurried(proven(), 10)
    assert hasty.gold_rate > 0.2 and not hasty.trusted and not hasty.pause_reason
    assert "too quickly" in hurried(proven(), 60).pause_reason
    assert "too quickly" in hurried(after_gold(0, 0), 10).pause_reason
    assert hurried(proven(), 60, seconds=0).trusted


def test_coarse_outlines_cost_trust_only_by_comparison_with_others():
    coarse, *others = tallies = [proven() for _ in range(3)]
    for tally in tallies:
        for _ in range(10):
            tally.add_pace(60, 8 if tally is coarse else 40, DRAWING)
    assert not judge(coarse, Pool.of(tallies), DRAWING).trusted
    assert judge(others[0], Pool.of(tallies), DRAWING).trusted
    assert judge(coarse, Pool.of([coarse]), DRAWING).trusted


def test_a_pardon_outlasts_old_evidence_but_not_new():
    tally = after_gold(*[0] * 10)
    for _ in range(100):
        tally.add_agreement(True, 0.01)
        tally.add_review(False)
        tally.add_pace(0.1, None)
    tally.pardon()
    assert not judge(tally, NOBODY, VOTING).pause_reason
    assert tally.gold_answers == 10
    for _ in range(3):
        tally.add_gold(True, False)
    assert judge(tally, NOBODY, VOTING).pause_reason


def test_a_tally_survives_json_and_stays_small():
    tally = after_gold(*[1, 1, 0] * 1000)
    stored = msgspec.json.encode(tally)
    assert msgspec.json.decode(stored, type=Tally) == tally and len(stored) < 1000


def test_weights_add_up_as_log_odds():
    assert chance_easy([]) == chance_easy([2, -2]) == 0.5
    assert chance_easy([2, 2]) == pytest.approx(0.982, abs=0.001)
