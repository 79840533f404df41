"""A lead orders repeats, having seen their cost, and reads the result."""

from playwright.sync_api import expect

from pipeline.models import Rate
from pipeline.projects import join
from pipeline.stages.messages import Point
from tests.browser.driver import check_accessible, sign_in
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Cast


def test_from_the_order_to_the_images_of_least_agreement(new_page, live_server, admin_user):
    cast = Cast(scenes=[{"dog": [LEFT, RIGHT]}] * 3, negative_target=0).work()
    join(cast.project, admin_user, "lead")
    Rate.objects.create(project=cast.project, per_hour=15_000_000)
    page = new_page()
    sign_in(page, admin_user, live_server.url)
    page.goto(f"{live_server.url}/projects/{cast.project.pk}/agreement/")
    check_accessible(page)

    page.get_by_label("Images in the sample").fill("2")
    page.keyboard.press("Enter")
    order = page.get_by_role("button", name="Order 2 repeats")
    expect(order.locator("..")).to_contain_text("About $1.")
    order.click()
    expect(page.get_by_text("0 of 2 repeats finished")).to_be_visible()
    cast.scenes = {name: {"dog": [Point(35, 50), MIDDLE]} for name in cast.scenes}
    cast.work()
    page.reload()

    expect(page.locator(".agreed .figure")).to_have_text(["0.60", "0.46", "0.50", "0.30"])
    expect(page.get_by_text("On 2 of 2 images, somebody marked or drew in both runs")).to_be_visible()
    expect(page.locator(".both-runs svg")).to_have_count(4)
    check_accessible(page)
