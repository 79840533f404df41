import random

import pytest

from pipeline.dashboard.progress import progress
from pipeline.projects import configure
from pipeline.quality.standings import failed_gold, lift, pause, standings_of
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up
from tests.pipeline.cast import APPROVE, LEFT, REJECT, RIGHT, outline
from tests.pipeline.gold import add_gold, gold_of


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)


def standing(person, stage):
    person.member.refresh_from_db()
    return next(each for each in standings_of(person.member) if each.stage == stage)


def qualify(crowd, person, stage, answer=None):
    while (task := person.task(stage)) and gold_of(task):
        person.submit(task, answer or crowd.right_answer(task))
    catch_up(crowd.project)


def test_someone_who_approves_everything_is_paused_told_why_and_can_be_pardoned(cast, tmp_path):
    crowd = cast("adaptive", people=7, scenes=[{"dog": [LEFT, RIGHT]}] * 7).work("spot", "mark", "segment")
    add_gold(crowd, tmp_path, 18)
    lazy = crowd.people[0]
    answers = 0
    while not standing(lazy, "verify").pause_reason:
        if task := lazy.task("verify"):
            lazy.submit(task, APPROVE)
            answers += 1
        catch_up(crowd.project)
        assert answers <= 30

    idle = lazy.send(stage="verify").idle
    assert idle.reason == "barred" and "did not match" in idle.message
    evidence = standing(lazy, "verify")
    assert evidence.gold_answers - evidence.gold_right == failed_gold(lazy.member, "verify").count() > 0
    assert evidence.low < evidence.accuracy < evidence.high

    lift(lazy.member, "verify")
    catch_up(crowd.project)
    assert lazy.task("verify")


def test_whoever_is_paused_at_drawing_does_not_judge_and_their_open_answer_is_not_counted(cast):
    crowd = cast("team", people=3, scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    drawer, paused, _ = crowd.people
    drawer.answers("segment", outline(LEFT))
    task = paused.task("segment")

    pause(paused.member, "segment", "Please read the rubric.")
    paused.submit(task, outline(RIGHT))

    assert crowd.masks("pending").count() == 1
    assert "Please read the rubric." in paused.send(stage="verify").idle.message


def test_rejections_and_vertices_count_in_the_drawers_standing(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    drawer, judge = crowd.people
    for at, verdict in [(LEFT, APPROVE), (RIGHT, REJECT)]:
        drawer.answers("segment", outline(at))
        judge.answers("verify", verdict)
    catch_up(crowd.project)
    catch_up(crowd.project)

    drawing = standing(drawer, "segment")
    assert (drawing.answers, drawing.mean_vertices, drawing.rejection_rate) == (
        2,
        4,
        pytest.approx(0.5, abs=0.02),
    )


def test_a_split_vote_goes_to_the_trusted_until_none_of_them_is_left(cast, tmp_path):
    crowd = cast("paper", people=7, training=0, qualifying=0, gold_share=0).work("spot", "mark")
    drawer, one, two, trusted, untried, *_ = crowd.people
    drawer.answers("segment", outline(LEFT))
    add_gold(crowd, tmp_path, 3)
    configure(crowd.project, thresholds={"training": 0, "qualifying": 8, "gold_share": 0})
    qualify(crowd, trusted, "verify")
    configure(crowd.project, thresholds={"training": 0, "qualifying": 0, "gold_share": 0})
    one.answers("verify", APPROVE)
    two.answers("verify", VerifyAnswer(False, ["coarse"]))
    catch_up(crowd.project)

    assert untried.task("verify") is None
    trusted.answers("verify", APPROVE)
    catch_up(crowd.project)
    assert untried.task("verify")


def test_a_stage_that_pauses_have_starved_says_so_and_offers_other_rules(cast):
    crowd = cast("adaptive")
    for person in crowd.people[:2]:
        pause(person.member, "spot", "")
    now = progress(crowd.work().project)
    assert "lift a pause" in now.stages[0].lacks
    assert now.suggested_rules == "team"

    configure(crowd.project, rules=now.suggested_rules)
    assert progress(crowd.work().project).done
    assert crowd.masks().count() == 1
