from django.contrib.auth.models import User
from playwright.sync_api import expect

from pipeline.projects import join
from tests.browser.driver import Worker, check_accessible, sign_in
from tests.pipeline.cast import LEFT, Cast


def test_a_lead_sets_a_rate_and_a_budget_and_pays_what_the_worker_saw(new_page, live_server):
    crowd = Cast("team", scenes=[{"dog": [LEFT]}] * 3)
    lead = User.objects.create(username="lead")
    join(crowd.project, lead, "lead")
    page = new_page()
    sign_in(page, lead, live_server.url)
    page.goto(f"/projects/{crowd.project.pk}/pay/")
    check_accessible(page)
    page.locator("#price-spot").fill("0.25")
    page.get_by_role("button", name="Set the rate").click()
    expect(page.get_by_text("Under your wage floor of $8.00")).to_be_visible()
    for budget, reply in (("lots", "The budget must be a number"), ("1", "holding images back")):
        page.get_by_label("Budget", exact=True).fill(budget)
        page.keyboard.press("Enter")
        expect(page.get_by_text(reply)).to_be_visible()

    worker = Worker(new_page(), crowd.people[0].user, crowd.project, live_server.url).start()
    worker.sees("reached its budget")
    worker.sees("Earned $0.00")
    page.get_by_label("Budget", exact=True).fill("")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No budget is set")).to_be_visible()
    worker.page.goto(f"/projects/{crowd.project.pk}/")
    worker.sees("You earn $0.25 per answer at “Spot categories”, and nothing at other stages.")
    crowd.people[0].answers("spot", crowd.spots(dog=LEFT))
    worker.start().sees("Earned $0.25")

    page.reload()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Record a payout").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="payout-1.csv").click()
    assert download.value.path().read_text().endswith(f",{worker.user.username},0.25,USD\n")
    check_accessible(page)
