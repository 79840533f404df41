from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.models import Project
from pipeline.pay.changes import set_rate
from tests.browser.driver import check_accessible, sign_in
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import Cast


def test_a_lead_anonymises_a_worker_and_deletes_the_project(new_page, live_server):
    cast, page = Cast(rules="solo"), new_page()
    project, member = cast.project, cast.people[0].member
    set_rate(project, per_answer={"spot": 1})
    cast.work("spot")
    sign_in(page, accounts.create_first_lead("Lead", PASSWORD), live_server.url)

    page.goto(f"/projects/{project.pk}/people/{member.pk}/")
    page.get_by_role("link", name="Anonymise…").click()
    page.get_by_label("Go ahead even if money is owed").check()
    check_accessible(page)
    page.get_by_role("button", name="Anonymise for good").click()
    expect(page.get_by_text("This worker has been anonymised.")).to_be_visible()

    page.goto(f"/projects/{project.pk}/settings/")
    page.get_by_role("link", name="Delete project…").click()
    page.get_by_label("Go ahead even if money is owed").check()
    (typed := page.get_by_label("to confirm")).fill("another")
    typed.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was deleted")
    check_accessible(page)
    typed.fill(project.name)
    with page.expect_navigation():
        typed.press("Enter")
    assert not Project.objects.exists()
