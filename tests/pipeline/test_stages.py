import pytest

from annotation.errors import InputError
from pipeline.dashboard.progress import progress
from pipeline.oversight.history import own_masks
from pipeline.projects import configure
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point, Spot
from pipeline.stages.negative import NegativeAnswer
from pipeline.stages.outlines import Outline
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.segment import AlreadyOutlined, SegmentAnswer, TooSmall, WrongCategory
from pipeline.stages.spot import SpotAnswer
from pipeline.stages.verify import VerifyAnswer
from tests.pipeline.cast import APPROVE, LEFT, MIDDLE, REJECT, RIGHT, outline

DOGS_AND_CAT = ({"dog": [LEFT, RIGHT]}, {"cat": [MIDDLE]}, {})


@pytest.mark.parametrize("rules", ["paper", "team", "solo"])
def test_the_smallest_crew_takes_photos_through_every_stage(cast, rules):
    crowd = cast(rules, scenes=DOGS_AND_CAT).work()

    assert [mask.area for mask in crowd.masks()] == [400] * 3
    assert [pair.exhaustive for pair in crowd.pairs()] == [True, True]
    assert crowd.negatives() == {("0.png", "cat"), ("1.png", "dog"), ("2.png", "dog"), ("2.png", "cat")}
    assert progress(crowd.project).done
    assert crowd.people[0].idle() == "done"


def test_spotting_runs_are_blind_and_only_what_both_find_goes_on(cast):
    crowd = cast("paper")
    first, second = crowd.people[:3], crowd.people[3:]
    first[0].answers("spot", crowd.spots(dog=LEFT, cat=RIGHT))

    assert first[0].task("spot") is None
    seen = first[1].answers("spot", crowd.spots()).view.spotted
    assert seen == [Spot(crowd.ids["dog"], LEFT), Spot(crowd.ids["cat"], RIGHT)]
    first[2].answers("spot", crowd.spots())
    assert second[0].answers("spot", crowd.spots()).view.spotted == []
    second[1].answers("spot", crowd.spots(dog=LEFT))
    assert crowd.pair("dog").status == "spotted"
    second[2].answers("spot", crowd.spots())

    assert (crowd.pair("dog").status, crowd.pair("cat").status) == ("marking", "spotted")


def test_asking_for_many_tasks_never_gives_both_runs_of_an_image(cast):
    crowd = cast("paper", scenes=[{}, {}])
    tasks = crowd.people[0].send(want=4).tasks
    assert sorted(crowd.project.questions.get(assignments=t.assignment).sheet.image.name for t in tasks) == [
        "0.png",
        "1.png",
    ]


def test_a_category_that_most_markers_deny_is_refuted(cast):
    crowd = cast("paper").work("spot")
    for person in crowd.people[:3]:
        person.answers("mark", MarkAnswer(fits=False))
    assert crowd.pair().status == "refuted"
    assert not crowd.instances()


def test_a_rejected_outline_goes_to_someone_else_with_the_reasons(cast):
    crowd = cast("paper").work("spot", "mark")
    drawer, judge, other_judge, newcomer, *_ = crowd.people
    drawer.answers("segment", outline(LEFT, 25))
    assert drawer.task() is None
    judge.answers("verify", VerifyAnswer(False, ["coarse", "spill"]))
    other_judge.answers("verify", REJECT)

    assert drawer.task() is None
    rejected = newcomer.task().view.rejected
    assert (rejected.mask.bbox, rejected.reasons) == ([5, 25, 50, 50], ["spill", "coarse"])


def test_an_object_that_fails_its_last_round_leaves_the_pair_not_exhaustive(cast):
    crowd = cast("team").work("spot", "mark")
    for round_number in range(4):
        crowd.people[round_number % 2].answers("segment", outline(LEFT))
        crowd.people[1 - round_number % 2].answers("verify", REJECT)

    assert (crowd.instances().get().status, crowd.pair().exhaustive) == ("failed", False)
    assert crowd.people[0].idle() != "other_stages"
    assert progress(crowd.project).images_finished == 1


def test_a_redraw_returns_to_its_author_only_when_nobody_else_is_left(cast):
    crowd = cast("team").work("spot", "mark")
    drawer, judge = crowd.people
    drawer.answers("segment", outline(LEFT))
    judge.answers("verify", REJECT)
    judge.answers("segment", SegmentAnswer(WrongCategory()))
    assert drawer.task() is None

    assert crowd.work().masks().get().round == 2


def test_dropping_an_object_takes_a_second_worker(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, Point(32, 50)]}]).work("spot", "mark")
    one, two = crowd.people
    one.answers("segment", outline(LEFT))
    [shown] = one.task("segment").view.others
    one.answers("segment", SegmentAnswer(AlreadyOutlined(shown.label)))
    assert crowd.instances().last().status == "pending"

    two.answers("segment", SegmentAnswer(AlreadyOutlined(shown.label)))
    assert crowd.instances().last().status == "duplicate"


def test_workers_who_disagree_on_why_leave_the_object_failed_once_nobody_is_left(cast):
    crowd = cast("team").work("spot", "mark")
    configure(crowd.project, smallest_object=5)
    crowd.people[0].answers("segment", SegmentAnswer(TooSmall()))
    crowd.people[1].answers("segment", SegmentAnswer(WrongCategory()))

    assert crowd.work().pair().exhaustive is False
    assert crowd.question("segment").decision["gave_up"]


def test_a_mask_of_an_object_that_has_one_is_a_duplicate(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, Point(32, 50), RIGHT]}]).work()
    assert [instance.status for instance in crowd.instances()] == ["outlined", "duplicate", "outlined"]


def test_naming_the_right_category_reroutes_the_object(cast):
    crowd = cast("solo").work("spot", "mark")
    crowd.people[0].answers("segment", SegmentAnswer(WrongCategory(crowd.ids["cat"])))

    task = crowd.people[0].task()
    assert (task.category.name, task.view.spotted) == ("cat", LEFT)
    assert crowd.pair("dog").status == "refuted"


def test_a_new_mask_clears_the_exhaustive_flag_and_reopens_recall(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT], "cat": [RIGHT]}]).work("spot", "mark")
    [person] = crowd.people
    dog, cat = sorted(person.send(want=2).tasks, key=lambda task: task.category.name == "cat")
    person.submit(dog, outline(LEFT))
    person.answers("recall", RecallAnswer(True))
    assert crowd.pair("dog").exhaustive

    person.submit(cat, SegmentAnswer(WrongCategory(crowd.ids["dog"])))
    assert crowd.pair("dog").exhaustive is None
    person.answers("segment", outline(RIGHT))
    assert len(person.task("recall").view.masks) == 2


def test_a_recall_answer_about_masks_that_have_changed_is_credited_but_not_counted(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT], "cat": [RIGHT]}]).work("spot", "mark")
    [person] = crowd.people
    dog, cat = sorted(person.send(want=2).tasks, key=lambda task: task.category.name == "cat")
    person.submit(dog, outline(LEFT))
    stale = person.task("recall")
    person.submit(cat, SegmentAnswer(WrongCategory(crowd.ids["dog"])))

    person.submit(stale, RecallAnswer(True))

    assert person.member.answers.latest("id").counted is False
    assert crowd.pair("dog").exhaustive is None


def test_a_crowd_region_leaves_its_pair_not_exhaustive(cast):
    crowd = cast("team").work("spot", "mark")
    crowd.people[0].answers("segment", outline(LEFT, crowd=True))
    crowd.people[1].answers("verify", APPROVE)
    assert (crowd.masks().get().crowd, crowd.pair().exhaustive) == (True, False)


def test_an_object_under_the_smallest_size_is_dropped_not_outlined(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    configure(crowd.project, smallest_object=12)
    [person] = crowd.people
    assert person.task().smallest_object == 12
    with pytest.raises(InputError, match="12 pixels"):
        person.answers("segment", outline(LEFT, 4))

    person.answers("segment", SegmentAnswer(TooSmall()))
    assert crowd.work().masks().count() == 1


@pytest.mark.parametrize(
    ("before", "stage", "answer", "message"),
    [
        ([], "spot", SpotAnswer([Spot(10**9, LEFT)]), "not in this project"),
        ([], "spot", APPROVE, "stage “spot”"),
        (["spot"], "mark", MarkAnswer(True, [Point(201, 5)]), "outside the image"),
        (["spot"], "mark", MarkAnswer(False, [LEFT]), "cannot both"),
        (["spot", "mark"], "segment", SegmentAnswer(Outline([[[1, 1, 5, 5]]])), "."),
        (["spot", "mark"], "segment", SegmentAnswer(AlreadyOutlined("nothing")), "not one of those shown"),
        (["spot", "mark"], "segment", SegmentAnswer(TooSmall()), "no smallest size"),
        (["spot", "mark", "segment"], "verify", VerifyAnswer(False), "reason"),
    ],
)
def test_a_bad_answer_is_refused_and_the_task_is_kept(cast, before, stage, answer, message):
    crowd = cast("team")
    for earlier in before:
        crowd.people[0].answers(earlier, crowd.right_answer(crowd.people[0].task(earlier)))
    person = crowd.people[1]
    task = person.task(stage)

    with pytest.raises(InputError, match=message):
        person.submit(task, answer)
    assert person.task().assignment == task.assignment


def test_one_present_rules_an_image_out_and_another_is_drawn(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT]}, {}, {}, {}], negative_target=2)
    crowd.work("spot", "mark", "segment", "recall")
    crowd.people[0].answers("negative", NegativeAnswer(present=True))

    assert len(crowd.work().negatives()) == 2
    assert crowd.project.questions.filter(stage="negative").count() == 3


def test_a_worker_sees_what_became_of_their_masks(cast, client):
    crowd = cast("team", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    drawer, judge = crowd.people
    for at, verdict in [(LEFT, APPROVE), (RIGHT, REJECT)]:
        drawer.answers("segment", outline(at))
        judge.answers("verify", verdict)

    assert [(own.mask.status, own.reasons) for own in own_masks(drawer.member)] == [
        ("rejected", ["spill"]),
        ("accepted", []),
    ]
    client.force_login(drawer.user)
    page = client.get(f"/projects/{crowd.project.pk}/").text
    assert all(words in page for words in ("Accepted", "Sent back", "Spills over", "2 answered"))


def test_a_rerouted_object_survives_the_refuting_of_another_sighting(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT], "cat": [RIGHT]}]).work("spot")
    [person] = crowd.people
    dog, cat = sorted(person.send(want=2).tasks, key=lambda task: task.category.name == "cat")
    person.submit(dog, MarkAnswer(True, [LEFT]))
    person.answers("segment", SegmentAnswer(WrongCategory(crowd.ids["cat"])))
    person.submit(cat, MarkAnswer(fits=False))
    assert person.task("segment").view.marked == LEFT
