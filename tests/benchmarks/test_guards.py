import pytest

from benchmarks.quality.guards import ADAPTIVE, LEVELS, Job, against_paper, drift, lazy_weights, pauses


@pytest.mark.parametrize("cheat", [Job.passing_gold, Job.turning_lazy])
def test_a_cheating_fifth_gets_no_more_bad_masks_accepted_than_under_the_paper_rule(cheat):
    result = against_paper(ADAPTIVE, cheat, items=2000, seeds=3)
    assert result["adaptive"]["false_accept"] <= result["paper"]["false_accept"]


def test_without_gold_the_easiest_answer_gains_no_weight():
    weight = lazy_weights(ADAPTIVE, items=1000, seed=0)
    assert weight["highest"] == weight["first"] and weight["last"] < weight["first"] / 2


def test_errors_do_not_drift_over_a_long_run():
    result = drift(ADAPTIVE, items=9000, seeds=1)
    for error in ("false_accept", "false_reject"):
        assert result["late"][error] < result["early"][error] + 0.025


@pytest.mark.parametrize("stage", LEVELS)
def test_spammers_are_paused_early_and_careful_workers_hardly_ever(stage):
    result = pauses(stage, workers=150, answers=2000)
    assert result["spammer_median_answers"] <= 15 and result["spammers_paused_within_30"] >= 0.85
    assert result["careful_ever_paused"] < 0.02 and result["careful_gold_share"] < 0.07
