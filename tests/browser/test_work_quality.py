"""The worker's page under the adaptive rules, in training, while paused, and making gold."""

import json

import pytest
from playwright.sync_api import expect
from shapely import Polygon

from annotation.images import add_images, sources_in
from pipeline import projects
from pipeline.gold import sources
from pipeline.gold.files import add_file
from pipeline.models import Assignment
from pipeline.quality.standings import pause
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point
from pipeline.tasks import catch_up
from tests.browser.driver import Worker, check_accessible
from tests.browser.test_work import BOX, CUP, ON_CUP, ON_SPOON, PHOTOS, Team, last_answer
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast

SPOON = [(325, 270), (365, 230), (410, 70), (425, 70), (390, 250), (395, 300), (350, 325)]


def xy(point):
    return point.x, point.y


def near(point):
    return pytest.approx({"x": point.x, "y": point.y}, abs=1)


def test_a_photo_goes_through_the_adaptive_rules(new_page, live_server):
    cast = Cast("adaptive", people=7, scenes=[{"dog": [LEFT, MIDDLE]}])
    me = cast.people.pop()
    ana = Worker(new_page(), me.user, cast.project, live_server.url)

    def hand_in(key):
        ana.submit(key)
        ana.page.goto("about:blank")  # Or her page would take the tasks meant for the others.
        return last_answer()

    cast.work("spot")
    wrong = [Point(60.37, 20.11), Point(130.5, 80.25), Point(140.01, 85.99)]
    cast.people[0].answers("mark", MarkAnswer(True, wrong, []))
    ana.start("mark").sees("All correct")
    ana.press("x")
    ana.sees("disputed (4)")
    ana.press("Control+z")
    ana.click(xy(wrong[0]), xy(MIDDLE))
    ana.drag((120, 70), (135, 80), (150, 95))
    ana.start("mark").sees("Submit: 1 added, 3 disputed")
    answer = hand_in("y")
    assert [Point(**point) for point in answer["disputed"]] == wrong
    assert answer["points"] == [near(MIDDLE)]

    cast.scenes["0.png"]["dog"][1] = Point(**answer["points"][0])
    cast.work("mark", "segment", "verify")
    assert cast.masks().count() == 2
    ana.start("recall").press("y")
    ana.sees("First click each one")
    ana.click(xy(RIGHT))
    expect(ana.page.get_by_role("button", name="No, every one")).to_be_disabled()
    assert hand_in("y")["missing"] == [near(RIGHT)]
    cast.scenes["0.png"]["dog"].append(RIGHT)
    cast.work("recall").work("segment", "verify", "recall")
    assert cast.masks().count() == 3

    ana.start("look").spot((100, 15), "cat")
    (spot,) = hand_in("Control+Enter")["spots"]
    assert spot == {"category": cast.ids["cat"], "at": near(Point(100, 15))}
    assert cast.pair("cat").status == "marking"

    cast.add_images({})
    cast.work("spot", "look")
    ana.start("negative").click(xy(LEFT), xy(MIDDLE))
    assert hand_in("y")["at"] == near(MIDDLE)
    ana.start("mark")
    if "dog" not in ana.page.get_by_role("heading", level=1).inner_text():
        ana.submit("n")
    assert hand_in("y") == {"stage": "mark", "fits": True, "points": [], "disputed": []}
    cast.check()


def test_each_stage_begins_with_practice_and_a_lesson(new_page, live_server, tmp_path):
    team = Team(new_page, live_server.url, "solo")
    thresholds = {"training": 1, "qualifying": 0, "gold_share": 0, "mark_in_turn": True, "last_look": True}
    projects.configure(team.project, thresholds=thresholds | {"verify_approvals": 1})
    coco = {
        "images": [{"id": 1, "file_name": "coffee.png", "width": 600, "height": 400}],
        "categories": [{"id": id, "name": name} for id, name in enumerate(["cup", "spoon", "cupboard"], 1)],
        "annotations": [
            {
                "id": id,
                "image_id": 1,
                "category_id": id,
                "segmentation": [[value for point in ring for value in point]],
                "area": Polygon(ring).area,
            }
            for id, ring in enumerate([CUP, SPOON], 1)
        ],
    }
    (tmp_path / "gold.json").write_text(json.dumps(coco))
    assert add_file(team.project, tmp_path / "gold.json").images == 1
    add_images(team.project, sources_in([PHOTOS / "chelsea.png"]))
    ana, ben = team.worker("ana"), team.worker("ben")

    def practise(worker, stage, act, key="Control+Enter"):
        assert worker.start(stage).stage == stage
        worker.sees("This task does not count")
        worker.press("f")
        act()
        check_accessible(worker.page)
        worker.submit(key)
        answer = Assignment.objects.filter(purpose="training").latest("leased_at").answer
        worker.sees("Good answer" if answer.right else "Not quite")
        worker.sees("Right answer")
        check_accessible(worker.page)
        worker.go_on()
        assert worker.stage == stage
        expect(worker.page.get_by_text("Practice")).to_have_count(0)

    practise(ana, "spot", lambda: ana.spot((60, 60), "cabinet"))
    ana.spot((200, 150), "cup")
    ana.submit()
    ana.submit()
    practise(ana, "mark", lambda: ana.click((60, 60)))
    ana.submit("y")
    practise(ana, "segment", lambda: ana.outline(BOX))
    ana.press("f")
    ana.outline(BOX)
    ana.submit()
    practise(ben, "verify", lambda: ben.press("1"))
    ben.submit("y")
    practise(ben, "recall", lambda: ben.click(ON_SPOON))
    ben.submit("n")
    team.project.questions.update(contested=False)  # Ben has not earned the trust that these need.
    practise(ben, "look", lambda: ben.spot(ON_SPOON, "spoon"))
    catch_up(team.project)
    practise(ben, "negative", lambda: ben.click(ON_CUP))


def test_a_paused_worker_is_told_why_and_changes_stage_without_skipping(new_page, live_server):
    cast = Cast("team", scenes=[{"dog": [LEFT]}]).work("spot")
    cast.add_images({})
    me = cast.people[0]
    pause(me.member, "mark", "Your dots were beside the objects.")
    ana = Worker(new_page(), me.user, cast.project, live_server.url).start("mark")
    ana.sees("Your dots were beside the objects.")
    ana.sees("1 waiting")
    check_accessible(ana.page)
    ana.page.get_by_role("button", name="Spot categories").click()
    ana.gets("spot")
    left = ana.main.get_attribute("data-assignment")

    ana.page.get_by_role("button", name="Paused at 1 stage").click()
    expect(ana.page.get_by_role("dialog")).to_contain_text("Your dots were beside the objects.")
    check_accessible(ana.page)
    ana.press("Escape")
    ana.page.get_by_label("Work on").select_option("verify")
    ana.sees("Nothing at this stage")
    assert Assignment.objects.get(id=left).state == "leased"


def test_a_lead_makes_gold_and_a_worker_cannot(new_page, live_server):
    team = Team(new_page, live_server.url, "adaptive")
    sources.begin_authoring(team.project)
    ana = team.worker("ana")
    assert ana.page.goto(f"{ana.url}?gold=1").status == 403

    lee = Worker(new_page(), team.member("lee", "lead"), team.project, team.origin)
    lee.page.goto(f"{lee.url}?gold=1")
    lee.sees("Making gold: your answers are final")
    lee.settled().spot(ON_CUP, "cup")
    lee.submit()
    lee.press("y")
    lee.submit()
    lee.press("f")
    lee.outline(CUP)
    lee.submit()
    lee.submit("n")
    link = lee.page.get_by_role("link", name="See the project’s gold")
    expect(link).to_have_attribute("href", f"/projects/{team.project.id}/gold/")
    catch_up(team.project)
    assert team.project.gold.filter(source="lead").exists()
