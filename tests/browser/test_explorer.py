"""A lead finds masks, rules on them by keyboard, and mends one."""

from django.contrib.auth.models import User
from playwright.sync_api import expect

from pipeline.projects import join
from tests.browser.driver import check_accessible, sign_in
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast


def test_a_lead_explores_and_corrects(new_page, live_server):
    crowd, page = Cast("solo", scenes=[{"dog": [LEFT, MIDDLE, RIGHT], "cat": [MIDDLE]}]), new_page()
    lead = User.objects.create(username="lead")
    join(crowd.project, lead, "lead")
    sign_in(page, lead, live_server.url)
    page.goto(f"/projects/{crowd.project.pk}/explorer/")
    expect(page.get_by_text("No masks yet")).to_be_visible()
    check_accessible(page)

    crowd.work()
    page.get_by_label("Category").select_option(label="dog")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".tiles li")).to_have_count(3)
    page.get_by_label("Why").fill("Too <b>loose</b>")
    page.locator("[data-pick]").first.focus()
    page.keyboard.press("Shift+ArrowRight")
    expect(page.get_by_text("2 selected")).to_be_visible()
    check_accessible(page)
    page.keyboard.press("q")
    expect(page.locator(".tiles").get_by_text("Rejected")).to_have_count(2)

    page.locator(".tiles a").last.click()
    expect(page.get_by_text("drew round 1")).to_be_visible()
    check_accessible(page)
    page.keyboard.press("c")
    viewer = page.locator(".viewer").bounding_box()
    check_accessible(page)
    for x, y in [(0.5, 0.5), (0.5, 0.03), (0.6, 0.03), (0.6, 0.5)]:
        page.mouse.click(viewer["x"] + x * viewer["width"], viewer["y"] + y * viewer["height"])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("lead corrected it")).to_be_visible()
    assert crowd.masks().last().area > 400

    page.get_by_role("link", name="0.png").click()
    expect(page.get_by_text("4 objects")).to_be_visible()
    check_accessible(page)
    page.goto(f"/projects/{crowd.project.pk}/log/")
    expect(page.get_by_text("Too <b>loose</b>")).to_have_count(2)
    check_accessible(page)
    crowd.check()
