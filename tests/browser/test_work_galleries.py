"""Stages 4 and 6, a dozen at a time."""

import pytest
from playwright.sync_api import expect

from pipeline.models import Answer
from tests.browser.driver import Worker, check_accessible
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast, Person


def tiles_of(worker, count):
    tiles = worker.page.locator(".tile")
    expect(tiles).to_have_count(count)
    expect(tiles.locator("button:disabled")).to_have_count(0)
    return tiles, tiles.evaluate_all("(all) => all.map((tile) => tile.dataset.assignment)")


def answers_to(assignments):
    return [Answer.objects.get(assignment=each) for each in assignments]


def test_masks_are_judged_by_key_and_sent_in_one_request(new_page, live_server):
    cast = Cast("team", scenes=[{"dog": [LEFT, MIDDLE]}]).work("spot", "mark", "segment", "verify", "recall")
    cast.add_images(*[{"dog": [LEFT, MIDDLE, RIGHT]}] * 6)
    cast.project.categories.update(notes="Toy dogs count.")
    cast.work("spot", "mark", "segment")
    page = new_page(viewport={"width": 1280, "height": 720})
    ana = Worker(page, Person(cast.project).user, cast.project, live_server.url).start("verify")
    sent = []
    page.on("request", lambda request: sent.append((request.post_data_json or {}).get("answers")))
    _, assignments = tiles_of(ana, 12)
    ana.sees("Toy dogs count.")
    example = page.request.get(page.locator(".examples image").first.get_attribute("href"))
    assert example.headers["content-type"].startswith("image/"), example.text()

    ana.press("Control+Enter")
    ana.sees("12 still to judge")
    ana.press("y", "n", "ArrowDown", "1", "3", "ArrowRight", "e")
    expect(ana.viewer).to_be_visible()
    check_accessible(page)
    ana.press("5", "Enter", "a", "Control+Enter")
    ana.sees("Pick a reason")
    ana.sees("1 still to judge")
    check_accessible(page)

    page.get_by_role("group", name="Number 2", exact=True).get_by_role("button", name="Reject").click()
    ana.press("2", "Control+Enter")
    tiles_of(ana, 6)
    ana.press("u")
    ana.sees("Submit 12 answers")
    assert tiles_of(ana.start("verify"), 12)[1] == assignments
    ana.submit()
    answers = answers_to(assignments)
    rejected = {at: each.content["reasons"] for at, each in enumerate(answers) if not each.content["approve"]}
    assert rejected == {1: ["missing_part"], 5: ["spill", "coarse"], 6: ["wrong_object"]}
    assert {len(each) for each in sent if each} == {12}
    assert min(each.seconds for each in answers) > 0

    ana.press("g")
    expect(ana.viewer).to_be_visible()
    ana.submit("y")
    expect(ana.settled().viewer).to_be_visible()
    ana.press("g")
    tiles_of(ana, 5)
    ana.press("g")
    expect(ana.start("verify").viewer).to_be_visible()
    cast.check()


def test_absence_is_confirmed_by_touch_and_a_find_is_pointed_out(new_page, live_server):
    cast = Cast("solo", scenes=[{"dog": [LEFT]}, {}, {}, {}], follow_finds=True, negative_all=True)
    cast.work("spot", "mark", "segment", "recall")
    page = new_page(viewport={"width": 768, "height": 1024}, has_touch=True)
    ana = Worker(page, cast.people[0].user, cast.project, live_server.url).start("negative")
    tiles, assignments = tiles_of(ana, 3)

    tiles.nth(0).get_by_role("button", name="None").tap()
    tiles.nth(1).get_by_role("button", name="Has one").tap()
    page.get_by_role("button", name="Back to the gallery").tap()
    page.get_by_role("button", name="The rest have none").tap()
    ana.sees("1 still to judge")
    check_accessible(page)
    tiles.nth(1).get_by_role("button", name="Enlarge").tap()
    page.touchscreen.tap(*ana.on_screen((100, 50))[0])
    page.get_by_role("button", name="Yes, this one").tap()
    page.get_by_role("button", name="Submit 3 answers").tap()
    ana.saved()

    contents = [each.content for each in answers_to(assignments)]
    assert [each["present"] for each in contents] == [False, True, False]
    assert contents[1]["at"] == pytest.approx({"x": 100, "y": 50}, abs=1)
    cast.check()
