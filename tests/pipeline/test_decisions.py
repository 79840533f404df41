import pytest

from annotation.errors import InputError
from pipeline.rules import RULE_SETS, rules_for_crew, rules_named
from pipeline.sampling import positive_rate
from pipeline.stages import STAGES
from pipeline.stages.base import AskMore, Vote
from pipeline.stages.clicks import merge_clicks
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point
from pipeline.stages.negative import NegativeAnswer
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.verify import VerifyAnswer

ANSWERS = {"mark": MarkAnswer, "verify": VerifyAnswer, "recall": RecallAnswer, "negative": NegativeAnswer}


@pytest.mark.parametrize(
    ("stage", "votes", "verdict"),
    [
        ("mark", "", AskMore(3)),
        ("mark", "yyyy", AskMore(1)),
        ("mark", "ynyny", "confirmed"),
        ("mark", "nnn", "refuted"),
        ("mark", "ynynn", "refuted"),
        ("verify", "", AskMore(2)),
        ("verify", "yyy", AskMore(1)),
        ("verify", "yyyy", "accepted"),
        ("verify", "ynyyy", "accepted"),
        ("verify", "nn", "rejected"),
        ("verify", "yyynn", "rejected"),
        ("recall", "yynyy", "exhaustive"),
        ("recall", "nyn", "not_exhaustive"),
        ("negative", "nnnn", AskMore(1)),
        ("negative", "nnnnn", "absent"),
        ("negative", "nny", "present"),
    ],
)
def test_the_papers_rules(stage, votes, verdict):
    given = [Vote(ANSWERS[stage](vote == "y")) for vote in votes]
    assert STAGES[stage].decide(given, RULE_SETS["paper"]) == verdict


def test_each_rule_set_names_its_smallest_crew():
    assert [RULE_SETS[name].smallest_crew for name in ("paper", "team", "solo")] == [6, 2, 1]
    assert [rules_for_crew(people) for people in (1, 2, 5)] == ["solo", "team", "team"]
    assert RULE_SETS[rules_for_crew(6)].smallest_crew == 6


@pytest.mark.parametrize("thresholds", [{"mark_workers": 0}, {"no_such": 1}, {"spot_runs": "many"}])
def test_a_bad_threshold_is_named(thresholds):
    with pytest.raises(InputError, match=next(iter(thresholds))):
        rules_named("paper", thresholds)


def points(*xs):
    return [Point(x, 0) for x in xs]


def test_clicks_that_two_workers_share_are_kept_as_the_anchor_made_them():
    assert merge_clicks([points(11, 52), points(10, 50, 90), points(12)]) == points(10, 50)


def test_close_objects_stay_apart_and_far_clicks_on_one_object_join():
    assert merge_clicks([points(10, 12), points(11, 13)]) == points(10, 12)
    assert merge_clicks([points(10), points(300)]) == points(10)


def test_a_sprayer_is_neither_anchor_nor_witness():
    assert merge_clicks([points(*range(0, 200, 5)), points(11, 99), points(12), points(13)]) == points(11)


def test_the_positive_rate_spreads_the_cap_over_what_is_to_come():
    assert positive_rate(cap=1000, kept=10, spotted=10, searched=1000, images=50_000) == 1
    assert positive_rate(cap=1000, kept=500, spotted=500, searched=1000, images=11_000) == 0.1
    assert positive_rate(cap=1000, kept=1000, spotted=5000, searched=10_000, images=11_000) == 0
