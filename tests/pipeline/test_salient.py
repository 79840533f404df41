import pytest

from pipeline.dashboard.progress import progress
from pipeline.gold.sources import promote
from pipeline.quality.revocation import revoke
from pipeline.stages.box import BoxAnswer
from pipeline.stages.boxes import agreed_boxes
from pipeline.stages.messages import Point
from pipeline.tasks import catch_up
from tests.pipeline.cast import LEFT, RIGHT, Person, box
from tests.pipeline.gold import sides


def test_three_boxes_must_agree_and_one_worker_cannot_be_three():
    near, far = box(Point(32, 50)), box(Point(38, 50))
    assert agreed_boxes([[box(LEFT)], [box(LEFT)], [near], [], [box(RIGHT)]], 3) == [(20.67, 40, 20, 20)]
    assert agreed_boxes([[box(LEFT)], [box(LEFT)], [far], [], []], 3) == []
    assert agreed_boxes([[box(LEFT)] * 3, [], [], [], []], 3) == []


@pytest.mark.parametrize("rules", ["adaptive", "team", "solo"])
def test_what_is_boxed_is_outlined_and_an_image_with_nothing_salient_is_finished(cast, rules):
    crowd = cast(rules, scenes=[{"thing": [LEFT, RIGHT]}, {}], workflow="salient").work("box")
    assert tuple(crowd.people[0].task("segment").view.box) == box(LEFT)

    now = progress(crowd.work().project)
    assert (now.done, now.images_finished, now.masks) == (True, 2, 2)
    assert [stage.stage for stage in now.stages][:2] == ["box", "segment"]
    assert crowd.pairs().get().exhaustive


def test_an_object_that_was_salient_only_by_a_revoked_box_goes(cast):
    crowd = cast("paper", scenes=[{"thing": [LEFT]}], workflow="salient")
    for number, person in enumerate(crowd.people[:5]):
        person.answers("box", BoxAnswer([box(LEFT), *[box(RIGHT)] * (number < 3)]))
    assert crowd.work().masks().count() == 2

    revoke(crowd.people[0].member)
    crowd.people[0] = Person(crowd.project)
    assert [mask.bbox[0] for mask in crowd.work().masks()] == [20]


def test_finished_images_give_gold_whose_outlining_tasks_are_boxed_too(cast):
    crowd = cast("team", scenes=[{"thing": [LEFT, RIGHT]}, {}], workflow="salient").work()
    promote(crowd.project)
    catch_up(crowd.project)
    assert {("box", True), ("box", False)} < set(sides(crowd))
    assert all(gold.view["box"] for gold in crowd.project.gold.exclude(stage="box"))
