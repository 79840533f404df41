from annotation.export import export
from pipeline.stages.clicks import Pass, points_after
from pipeline.stages.look import LookAnswer
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point, Spot
from pipeline.stages.negative import NegativeAnswer
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.segment import SegmentAnswer, WrongCategory
from tests.pipeline.cast import APPROVE, LEFT, MIDDLE, REJECT, RIGHT, outline

UNCHANGED = MarkAnswer(True, [], [])
SPRAY = [Point(x, 5) for x in range(5, 200, 5)]
UP_TO_RECALL = ("spot", "mark", "segment", "verify")


def marked(crowd):
    return {Point(each.x, each.y) for each in crowd.instances()}


def weigh(person, stage, weight):
    route = {"easy_weight": weight, "hard_weight": -weight, "gold_rate": 0, "trusted": True}
    person.member.routes[stage] = route
    person.member.save(update_fields=["routes"])


def test_markers_see_the_points_so_far_and_two_unchanged_passes_end_it(cast):
    crowd = cast("adaptive").work("spot")
    one, two, three, four, five, _ = crowd.people
    assert one.answers("mark", MarkAnswer(True, [MIDDLE, RIGHT], [])).view.so_far == [LEFT]
    assert two.answers("mark", MarkAnswer(True, [], [MIDDLE])).view.so_far == [LEFT, MIDDLE, RIGHT]
    three.answers("mark", UNCHANGED)
    four.answers("mark", UNCHANGED)

    assert five.task("mark") is None
    assert marked(crowd) == {LEFT, RIGHT}


def test_a_pass_over_points_that_have_since_changed_is_not_counted(cast):
    crowd = cast("adaptive").work("spot")
    slow, quick, *_ = crowd.people
    stale = slow.task("mark")
    crowd.expire_leases()
    quick.answers("mark", MarkAnswer(True, [RIGHT], []))
    slow.submit(stale, UNCHANGED)
    assert crowd.question("mark").counted == 1


def test_spraying_or_disputing_everything_in_any_pass_does_no_lasting_harm():
    true = [LEFT, MIDDLE, RIGHT]
    for vandal in (lambda shown: Pass(SPRAY, []), lambda shown: Pass([], shown)):
        for place in range(5):
            passes = []
            for number in range(5):
                shown = points_after([LEFT], passes, final=False)
                honest = Pass([p for p in true if p not in shown], [p for p in shown if p not in true])
                passes.append(vandal(shown) if number == place else honest)
            assert points_after([LEFT], passes, final=True) == true


def test_what_one_run_spots_is_confirmed_by_markers_or_ended_by_one_denial(cast):
    crowd = cast("adaptive", scenes=[{"dog": [LEFT]}])
    for number, person in enumerate(crowd.people):
        person.answers("spot", crowd.spots() if number else crowd.spots(dog=LEFT, cat=RIGHT))

    crowd.work("mark")
    assert (crowd.pair("dog").status, crowd.pair("cat").status) == ("confirmed", "refuted")
    assert crowd.pair("cat").questions.get().counted == 1


def test_proven_judges_settle_sooner_and_no_one_settles_alone(cast):
    crowd = cast("adaptive", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    drawer, *judges = crowd.people
    for judge in judges[:2]:
        weigh(judge, "verify", 2)
    drawer.answers("segment", outline(LEFT))
    judges[0].answers("verify", APPROVE)
    assert not crowd.masks()
    judges[1].answers("verify", APPROVE)
    assert crowd.masks().count() == 1

    drawer.answers("segment", outline(RIGHT))
    for judge in judges[2:4]:
        judge.answers("verify", APPROVE)
    assert crowd.masks().count() == 1


def test_a_mask_that_the_whole_crew_leaves_undecided_is_redrawn(cast):
    crowd = cast("adaptive").work("spot", "mark")
    drawer, *judges = crowd.people
    drawer.answers("segment", outline(LEFT))
    for judge, vote in zip(judges, [APPROVE, APPROVE, REJECT, APPROVE, REJECT], strict=True):
        judge.answers("verify", vote)
    assert crowd.work("segment").masks("rejected").count() == 1


def test_what_a_dissenter_clicks_goes_back_once(cast):
    crowd = cast("team").work(*UP_TO_RECALL)
    one, two = crowd.people
    one.answers("recall", RecallAnswer(False, [RIGHT]))
    assert crowd.work("segment", "verify").masks().count() == 2

    two.answers("recall", RecallAnswer(False, [MIDDLE]))
    assert (marked(crowd), crowd.pair().exhaustive) == ({LEFT, RIGHT}, False)


def test_a_false_dissent_does_not_cost_the_pair_its_exhaustive_flag(cast):
    crowd = cast("team").work(*UP_TO_RECALL)
    crowd.people[0].answers("recall", RecallAnswer(False, [RIGHT]))
    for person in crowd.people:
        person.answers("segment", SegmentAnswer(WrongCategory()))
    assert crowd.work().pair().exhaustive


def test_an_object_found_at_stage_6_is_outlined_and_until_then_keeps_its_image_out_of_coco(cast, tmp_path):
    crowd = cast("team", scenes=[{"dog": [LEFT]}, {}]).work(*UP_TO_RECALL, "recall")
    crowd.scenes["1.png"] = {"dog": [RIGHT]}
    crowd.people[0].answers("negative", NegativeAnswer(True, RIGHT))
    export(crowd.project, "coco", tmp_path / "out", images=False)

    assert "1.png" not in (tmp_path / "out" / "annotations.json").read_text()
    assert crowd.work().masks().count() == 2


def test_each_image_ends_with_one_look_whose_finds_are_outlined(cast):
    crowd = cast("adaptive").work(*UP_TO_RECALL, "recall")
    assert crowd.project.sheets.get().status == "outlining"
    crowd.scenes["0.png"] = {"dog": [LEFT, MIDDLE], "cat": [RIGHT]}

    found = LookAnswer([Spot(crowd.ids["dog"], MIDDLE), Spot(crowd.ids["cat"], RIGHT)])
    assert len(crowd.people[0].answers("look", found).view.masks) == 1

    assert crowd.work().masks().count() == 3
    assert crowd.project.sheets.get().status == "finished"
    assert crowd.project.questions.filter(stage="look").count() == 1
