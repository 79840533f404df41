"""A worker contests a rejection, and the lead clears the queue and audits by keyboard."""

from playwright.sync_api import expect

from pipeline.oversight import precision
from tests.browser.driver import check_accessible, sign_in
from tests.browser.test_lead import click, run_jobs
from tests.frontend.test_queue import lead_of, sent_back
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast


def test_a_contest_is_upheld_and_a_sample_is_judged(new_page, live_server):
    page = new_page()
    cast = Cast(scenes=[{"dog": [LEFT, MIDDLE, RIGHT]}]).work("spot", "mark")
    drawer, _ = sent_back(cast)
    lead = lead_of(cast)

    sign_in(page, drawer.user, live_server.url)
    page.goto(lead.url("project"))
    page.get_by_text("Contest this rejection").click()
    page.get_by_label("Why the rejection is wrong").fill("It follows the fur")
    click(page, "Send to the lead")
    expect(page.get_by_text("With the lead", exact=True)).to_be_visible()

    sign_in(page, lead.user, live_server.url)
    page.goto(lead.url("queue"))
    check_accessible(page)
    click(page, "Accept the mask")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()

    cast.work()
    page.goto(lead.url("audit-sample"))
    click(page, "Draw a sample")
    run_jobs(page, precision.DRAW)
    page.reload()
    check_accessible(page)
    for key, then in [("g", "Mask 2."), ("g", "Mask 3."), ("u", "Mask 2."), ("b", "Mask 3."), ("g", "66.7%")]:
        page.keyboard.press(key)
        expect(page.get_by_text(then)).to_be_visible()
    assert precision.latest(cast.project).good == 2
