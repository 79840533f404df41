from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.background import jobs
from tests.browser.driver import check_accessible
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import LEFT, RIGHT, Cast

NAME = '</script><b id="injected">"dog'


def test_the_report_is_made_in_the_background_and_its_file_works_offline(new_page, tmp_path):
    project = Cast(scenes=[{"dog": [LEFT, RIGHT]}]).work().project
    project.categories.filter(name="dog").update(name=NAME)
    project.name = NAME
    project.save()
    page = new_page()
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.goto(f"/projects/{project.pk}/report/")
    expect(page.get_by_text("Starting the report.")).to_be_visible()
    jobs.run_due()
    expect(page.get_by_role("img", name="Category growth")).to_be_visible()
    check_accessible(page)
    charts = page.locator("canvas").count()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one HTML file").click()
    download.value.save_as(tmp_path / "report.html")
    page.get_by_role("button", name="Update the report").click()
    expect(page.get_by_text("Starting the report.")).to_be_visible()
    kept = page.request.get(f"/api/projects/{project.pk}/report/").json()
    assert (kept["report"]["instances"], kept["job"]["state"]) == (2, "due")

    file, fetched = new_page(offline=True), []
    file.on("request", lambda request: fetched.append(request.url))
    file.goto((tmp_path / "report.html").as_uri())
    expect(file.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(file.locator("canvas")).to_have_count(charts)
    assert fetched == [file.url] and not file.locator("#injected").count()
