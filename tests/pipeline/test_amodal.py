import pytest

from annotation.errors import InputError
from annotation.layering import scenes_of
from annotation.models import SharedEdge
from pipeline import amodal
from pipeline.agreement import agreement, repeat
from pipeline.dashboard.progress import progress
from pipeline.gold.sources import promote
from pipeline.quality.revocation import revoke
from pipeline.stages.drawn import Note, SceneAnswer, SceneRegion
from pipeline.stages.messages import Point
from pipeline.stages.order import OrderAnswer
from pipeline.stages.review import ReviewAnswer
from pipeline.tasks import catch_up
from tests.pipeline.cast import LEFT, Person, region, square
from tests.pipeline.gold import sides

A, B, C = Point(40, 50), Point(60, 50), Point(80, 50)
# Nearest first. Each overlaps both others.
STACK = {"cup": [A], "plate": [B], "table": [C]}


def names(crowd):
    sheet = crowd.project.sheets.first()
    return [each.name for each in scenes_of([sheet.id]).get(sheet.id, [])] if sheet.layered else None


@pytest.mark.parametrize("rules", ["adaptive", "team", "solo"])
def test_a_scene_is_drawn_reviewed_checked_for_order_and_stored(cast, rules):
    crowd = cast(rules, scenes=[STACK], workflow="amodal").work()

    assert names(crowd) == ["cup", "plate", "table"]
    assert crowd.project.questions.filter(stage="order").count() == (0 if rules == "solo" else 3)
    assert [mask.area for mask in crowd.masks().filter(kind="visible")] == [2500, 1000, 1000]
    assert progress(crowd.project).done


def test_a_returned_scene_comes_back_with_its_notes_and_its_drawer_does_not_review(cast):
    crowd = cast("team", scenes=[STACK], workflow="amodal")
    drawer, reviewer = crowd.people
    drawn = SceneAnswer([region("cup", A), region("plate", B)])
    drawer.answers("scene", drawn)
    assert drawer.task() is None

    reviewer.answers("review", ReviewAnswer(False, [Note("Too small", 1)]))
    view = drawer.task().view
    assert (view.regions, view.notes, names(crowd)) == (drawn.regions, [Note("Too small", 1)], None)


def test_a_disputed_order_sends_the_scene_back_and_only_that_pair_is_asked_again(cast):
    crowd = cast("team", scenes=[STACK], workflow="amodal")
    drawer, _ = crowd.people
    cup, plate, table = region("cup", A), region("plate", B), region("table", C)
    drawer.answers("scene", SceneAnswer([plate, cup, table]))
    crowd.work("review", "order")

    assert drawer.task().view.notes == [Note("Others see “cup” in front of this.", 0)]
    drawer.answers("scene", SceneAnswer([cup, plate, table]))
    assert names(crowd.work()) == ["cup", "plate", "table"]
    assert crowd.project.questions.filter(stage="order").count() == 3


def test_votes_that_go_round_in_a_circle_send_the_scene_back_and_say_so(cast):
    crowd = cast("team", scenes=[STACK], workflow="amodal").work("scene", "review")
    for person in crowd.people:
        while task := person.task("order"):
            pair = (task.view.first.name, task.view.second.name)
            person.submit(
                task,
                OrderAnswer(
                    "first" if pair in [("cup", "plate"), ("plate", "table"), ("table", "cup")] else "second"
                ),
            )
    assert any("circle" in note.text for note in crowd.people[0].task("scene").view.notes)


def test_a_shared_edge_is_stored_once_and_an_outline_may_pass_the_border(cast):
    crowd = cast("team", workflow="amodal")
    crowd.people[0].answers(
        "scene", SceneAnswer([region("wall", Point(10, 50)), region("door", Point(60, 50))])
    )
    crowd.work()

    assert not crowd.project.questions.filter(stage="order")
    assert SharedEdge.objects.count() == 1
    assert min(crowd.masks().filter(kind="amodal").first().segmentation[0]) == -15


@pytest.mark.parametrize(
    ("regions", "message"),
    [
        ([region("cup", A), SceneRegion("bad", False, [[[1, 1, 2, 2]]])], "Region 2"),
        ([region("cup", A), region("mug", A)], "same outline"),
        ([region(" ", A)], "needs a name"),
    ],
)
def test_a_bad_scene_is_refused_with_the_region_named(cast, regions, message):
    with pytest.raises(InputError, match=message):
        cast("solo", workflow="amodal").people[0].answers("scene", SceneAnswer(regions))


def test_accepted_masks_go_on_for_completion_and_the_dataset_carries_both(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT], "cat": [Point(50, 50)]}]).work()
    visible = list(crowd.masks().values_list("id", "segmentation"))
    assert amodal.send_on(crowd.project) == 1

    task = crowd.people[0].task()
    dog, cat = sorted(task.view.regions, key=lambda each: each.name, reverse=True)
    assert task.view.fixed
    with pytest.raises(InputError, match="visible masks"):
        crowd.people[0].submit(task, SceneAnswer([dog, cat, region("tree", C)]))
    cat.parts = [[square(Point(45, 50))]]
    crowd.people[0].submit(task, SceneAnswer([dog, cat]))
    crowd.work()

    assert list(crowd.masks().filter(kind="visible").values_list("id", "segmentation")) == visible
    assert sorted(crowd.masks().filter(kind="amodal").values_list("instance__depth", "area")) == [
        (1, 400),
        (2, 500),
    ]
    assert all(pair.exhaustive for pair in crowd.pairs())


def test_several_people_draw_one_image_blind_and_only_one_scene_is_the_datasets(cast):
    crowd = cast("team", people=3, scenes=[STACK], workflow="amodal")
    assert repeat(crowd.project, images=1, times=1) == 1
    first, second, _ = crowd.people
    first.answers("scene", SceneAnswer([region("cup", A), region("plate", B)]))
    assert first.task("scene") is None
    assert second.task("scene").view.regions == []

    result = agreement(crowd.work().project)
    assert (result["comparisons"], result["region_f"]) == (1, pytest.approx(0.8))
    assert crowd.instances().count() == 2


@pytest.mark.parametrize("who", [0, 1])
def test_revoking_a_drawer_or_a_reviewer_takes_the_scene_out_until_it_is_settled_again(cast, who):
    crowd = cast("team", scenes=[STACK], workflow="amodal").work()
    revoke(crowd.people[who].member)
    catch_up(crowd.project)
    assert (names(crowd), crowd.masks().count()) == (None, 0)

    crowd.people[who] = Person(crowd.project)
    crowd.people.append(Person(crowd.project))
    assert names(crowd.work()) == ["cup", "plate", "table"]


def test_scenes_give_gold_that_newcomers_qualify_on(cast):
    crowd = cast("team", scenes=[STACK, STACK], workflow="amodal", training=1, qualifying=1).work()
    promote(crowd.project)
    catch_up(crowd.project)
    assert {("scene", False), ("review", True), ("review", False)} < set(sides(crowd))

    crowd.add_images(STACK)
    assert progress(crowd.work().project).done
    marked = crowd.project.questions.filter(state="gold", answers__isnull=False)
    assert set(marked.values_list("stage", "answers__right")) == {
        ("scene", True),
        ("review", True),
        ("order", True),
    }


def test_one_outline_under_two_categories_is_completed_once(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT], "puppy": [LEFT]}]).work()
    assert crowd.masks().count() == 2
    amodal.send_on(crowd.project)
    assert len(names(crowd.work())) == 1


def test_an_image_that_loses_its_masks_is_not_drawn_from_nothing_and_can_be_sent_on_again(cast):
    crowd = cast("team").work()
    amodal.send_on(crowd.project)
    drawer = crowd.question("segment").answers.get().member
    revoke(drawer)
    catch_up(crowd.project)
    crowd.people = [each for each in crowd.people if each.member != drawer] + [Person(crowd.project)]
    assert crowd.people[-1].task("scene") is None

    assert amodal.send_on(crowd.work().project) == 1
    assert names(crowd.work()) == ["dog"]


def test_a_whole_outline_falls_with_the_visible_mask_that_it_holds(cast):
    crowd = cast("team").work()
    amodal.send_on(crowd.project)
    drawer = crowd.question("segment").answers.get().member
    crowd.people = [each for each in crowd.people if each.member != drawer] + [Person(crowd.project)]
    assert names(crowd.work()) == ["dog"]

    revoke(drawer)
    catch_up(crowd.project)
    assert (names(crowd), crowd.masks().count()) == (None, 0)

    assert amodal.send_on(crowd.work().project) == 1
    assert names(crowd.work()) == ["dog"]
