"""The worker's home, dialogs and messages. Other tests check each screen as they pass through it."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Worker, check_accessible
from tests.pipeline.cast import LEFT, MIDDLE, REJECT, Cast, outline


@pytest.mark.parametrize("size", [(1280, 720), (768, 1024)])
def test_the_pages_around_the_work_are_accessible(new_page, live_server, size):
    cast = Cast("team", scenes=[{"dog": [LEFT, MIDDLE]}]).work("spot", "mark")
    me, judge, *_ = cast.people
    me.submit(task := me.task("segment"), outline(task.view.marked))
    judge.answers("verify", REJECT)
    page = new_page(viewport={"width": size[0], "height": size[1]})
    ana = Worker(page, me.user, cast.project, live_server.url)
    page.goto(f"/projects/{cast.project.id}/")
    ana.sees("Start working")
    check_accessible(page)

    ana.start("segment")
    for key in "?!":
        ana.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        check_accessible(page)
        ana.press("Escape")

    page.route("**/image/**", lambda route: route.abort())
    ana.start("segment").sees("The photo did not load")
    check_accessible(page)
    page.unroute("**/image/**")
    expect(ana.viewer).to_be_visible()

    ana.start("negative").sees("Nothing at this stage")
    check_accessible(page)
