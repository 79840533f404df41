import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.background import jobs
from pipeline.models import Assignment, Job
from pipeline.stages import stages_of
from tests.browser.driver import Worker, check_accessible, sign_in
from tests.pipeline.cast import Cast


@pytest.fixture
def lead(transactional_db):
    return accounts.create_first_lead("Lead", "a long enough password")


def sent():
    return [file["name"] for job in Job.objects.filter(kind="upload") for file in job.arguments["files"]]


def test_an_upload_outlives_a_cut_connection_and_a_closed_tab(new_page, office_url, lead, tmp_path):
    project = Cast(scenes=[]).project
    accounts.adopt(project)
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in range(200):
        Image.new("RGB", (32, 32), (number, 9, 9)).save(folder / f"{number}.bmp")

    def upload(*fates):
        """Each batch that is sent meets the next fate. The last one lasts."""
        fates = list(fates)

        def handle(route):
            fate = fates.pop(0) if fates[1:] else fates[0]
            route.abort() if fate == "cut" else route.continue_()

        page = new_page(base_url=office_url)
        sign_in(page, lead, office_url)
        page.route("**/api/projects/*/images/", handle)
        page.goto(f"/projects/{project.pk}/images/")
        page.get_by_label("Choose a folder").set_input_files(folder)
        return page

    page = upload("arrives", "cut", "arrives", "cut")
    expect(page.get_by_text("100 of 200 files")).to_be_visible()
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    check_accessible(page)
    page.close()
    assert len(sent()) == 100

    # Its name and its size stay the same.
    changed = sent()[0]
    Image.new("RGB", (32, 32), "teal").save(folder / changed)
    page = upload("arrives")
    expect(page.get_by_text("All sent")).to_be_visible()
    assert sorted(sent()) == sorted([changed, *(path.name for path in folder.iterdir())])
    jobs.run_due()
    expect(page.get_by_text("Added 201 images.")).to_be_visible()

    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("Added 0 images. Passed over 200 images already here.")).to_be_visible()
    page.get_by_role("link", name="Next: Compare rules").click()
    expect(page.get_by_text("Estimates for your 201 images")).to_be_visible()
    check_accessible(page)


def test_a_large_zip_is_sent_photo_by_photo_so_that_it_too_picks_up(new_page, office_url, lead, tmp_path):
    project = Cast(scenes=[]).project
    accounts.adopt(project)
    photo, page = tmp_path / "photo.bmp", new_page(base_url=office_url)
    with zipfile.ZipFile(tmp_path / "Photos.ZIP", "w") as archive:
        for colour in ("red", "teal"):
            Image.new("RGB", (32, 32), colour).save(photo)
            archive.write(photo, f"café/{colour}.bmp", zipfile.ZIP_DEFLATED)
            archive.writestr(f"__MACOSX/café/._{colour}.bmp", colour)
            archive.writestr(f"{colour}.txt", colour[0] * 17 * 2**20)
    sign_in(page, lead, office_url)
    page.goto(f"/projects/{project.pk}/images/")
    page.get_by_label("Choose files").set_input_files(tmp_path / "Photos.ZIP")
    expect(page.get_by_text("All sent")).to_be_visible()
    assert "café/red.bmp" in sent()
    jobs.run_due()
    expect(page.get_by_role("status").filter(has_text="Added")).to_have_text("Added 2 images.")


def test_a_lead_tries_every_stage_and_leaves_no_trace(new_page, live_server, lead):
    project = Cast("adaptive").project
    accounts.adopt(project)
    page = new_page()
    worker = Worker(page, lead, project, live_server.url)
    page.goto(f"/projects/{project.pk}/settings/")
    page.get_by_role("link", name="Preview the tasks").click()
    worker.settled().spot((50, 50), "dog")
    drafts = page.evaluate("Object.keys(localStorage)")
    assert drafts
    assert all("/preview/spot:" in key for key in drafts)
    first = worker.assignment
    worker.press("Control+Enter")
    expect(worker.main).not_to_have_attribute("data-assignment", first)
    for stage in stages_of(project):
        page.get_by_role("link", name=stage.title, exact=True).click()
        expect(worker.main).to_have_attribute("data-stage", stage.name)
        expect(worker.main).to_have_attribute("data-state", "working")
    check_accessible(page)
    assert not Assignment.objects.exists()
    assert project.waiting_sheets.count() == 1
    assert not project.crew.filter(user=lead).exists()
