from django.core.files.storage import default_storage
from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.files import transfers
from tests.browser.driver import check_accessible
from tests.browser.test_lead import click, run_jobs
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import Cast
from tests.pipeline.test_importing import coco, thing


def test_a_lead_checks_a_file_and_imports_it_without_uploading_again(new_page, tmp_path):
    crowd = Cast()
    page = new_page()
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.goto(f"/projects/{crowd.project.pk}/import/")
    (tmp_path / "notes.json").write_text("[1, 2")
    page.get_by_label("Annotations", exact=True).set_input_files(tmp_path / "notes.json")
    click(page, "Upload")
    run_jobs(page, "import")
    expect(page.get_by_text("Failed", exact=True)).to_be_visible()

    file = coco(tmp_path, [thing(), *[thing(99)] * 250], [thing()])
    page.get_by_label("Annotations", exact=True).set_input_files(file)
    click(page, "Upload")
    run_jobs(page, "import")
    expect(page.get_by_text("Would add 2 masks on 2 images.")).to_be_visible()
    expect(page.get_by_text("Without a photo: 1 image")).to_be_visible()
    page.get_by_text("250 records would be refused (the first 200 are listed)").click()
    expect(page.get_by_label("Refused records").get_by_role("listitem")).to_have_count(200)
    assert not crowd.masks().exists()
    check_accessible(page)
    [stored] = transfers.imports(crowd.project).first().arguments["files"]

    click(page, "Import file.json")
    run_jobs(page, "import")
    expect(page.get_by_text("Added 2 masks on 2 images.")).to_be_visible()
    expect(page.get_by_role("button", name="Import file.json")).to_have_count(0)
    assert crowd.masks().count() == 2 and not default_storage.exists(stored["file"])
