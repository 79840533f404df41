"""A lead's path through the pages."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from frontend import accounts
from pipeline import jobs
from pipeline.models import Job, Project
from tests.annotation.samples import plain
from tests.frontend.samples import PASSWORD, flag_a_mask, zipped
from tests.pipeline.cast import Cast


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def create_account(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def run_jobs(page, kind, count=1):
    """Stand in for Celery, once the page has scheduled that many jobs."""
    for _ in range(200):
        if Job.objects.filter(kind=kind, state="due").count() == count:
            return jobs.run_due()
        page.wait_for_timeout(100)
    pytest.fail(f"The page did not schedule {count} {kind} jobs.")


@pytest.fixture
def cast(transactional_db):
    return Cast()


@pytest.fixture
def page(new_page, cast):
    """The lead, on the overview of the cast's project."""
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.get_by_role("link", name=cast.project.name).click()
    page.wait_for_load_state()
    return page


def test_from_an_empty_server_to_a_first_worker_over_plain_http(new_page, office_url, tmp_path):
    for number in range(55):
        (tmp_path / f"{number}.png").write_bytes(plain(number))
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/1.png").write_bytes(plain(100))
    (tmp_path / "inner/cut.png").write_bytes(plain(101)[:60])
    (tmp_path / "more.zip").write_bytes(zipped({"zipped.png": plain(102)}))
    page = new_page()
    page.goto(office_url + accounts.setup_link())
    assert not page.evaluate("isSecureContext")
    create_account(page, "Lead")

    go_to(page, "New project")
    page.get_by_label("Project name").fill("Street")
    for people, rules in (("9", "Paper rules"), ("1", "Solo rules"), ("2", "Team rules")):
        page.get_by_label("How many people").fill(people)
        expect(page.locator(".choice[aria-current=true]")).to_contain_text(rules)
    click(page, "Create project")

    go_to(page, "Add images")
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    run_jobs(page, "upload", count=2)
    expect(page.get_by_text("Added 57 images. Could not add 1 file:")).to_be_visible()
    expect(page.get_by_label("Refused files")).to_contain_text("inner/cut.png")
    expect(page.locator(".gallery")).to_contain_text("inner/1.png")

    go_to(page, "Add categories")
    page.get_by_label("Type or paste names").fill("bicycle\nbus")
    click(page, "Add names")
    expect(page.get_by_role("heading", name="2 categories")).to_be_visible()
    go_to(page, "Continue setting up")

    go_to(page, "Invite workers")
    click(page, "Create invite link")
    click(page, "Copy")
    page.get_by_label("Who the link is for").press("Control+v")
    link = page.get_by_label("Who the link is for").input_value()
    assert link.startswith(f"{office_url}/join/")

    worker = new_page()
    worker.goto(link)
    create_account(worker, "Worker")
    expect(worker.get_by_role("link", name="Start working")).to_be_visible()
    expect(worker.get_by_role("link", name="Settings")).to_have_count(0)
    expect(page.get_by_role("button", name="Remove Worker")).to_be_visible()

    click(worker, "Sign out")
    worker.goto(link)
    go_to(worker, "Sign in")
    create_account(worker, "worker")
    click(worker, "Join project")
    expect(worker.get_by_role("heading", name="Street")).to_be_visible()


def test_a_dropped_folder_keeps_the_names_inside_it(page, cast, tmp_path):
    for number, folder in enumerate("ab", 200):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.png").write_bytes(plain(number))
    go_to(page, "Images")
    chromium = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 200, "data": data})
    run_jobs(page, "upload")
    expect(page.get_by_text("Added 2 images.")).to_be_visible()
    assert set(cast.project.images.values_list("name", flat=True)) == {"0.png", "a/1.png", "b/1.png"}


def test_a_lead_decides_a_flag_watches_the_work_end_and_downloads_it(page, cast):
    flag_a_mask(cast, "Too dark to tell")
    go_to(page, "Review")
    expect(page.get_by_text("Too dark to tell")).to_be_visible()
    click(page, "Send back")
    expect(page.get_by_text("Nothing is flagged")).to_be_visible()
    go_to(page, "Overview")
    cast.work()

    go_to(page, "Export the dataset")
    cast.add_images({})
    page.get_by_role("radio", name="COCO Only finished").check()
    click(page, "Start export")
    run_jobs(page, "export")
    expect(page.get_by_text("1 image left out: not finished")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert (
        len(json.loads(zipfile.ZipFile(download.value.path()).read("annotations.json"))["annotations"]) == 1
    )


def test_a_lead_pauses_and_changes_settings(page):
    click(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    go_to(page, "Settings")
    page.get_by_role("radio", name="Solo").check()
    page.get_by_label("Smallest object").fill("8")
    click(page, "Save settings")
    expect(page.get_by_role("status")).to_have_text("Settings saved.")
    page.get_by_label("Minutes that a task is held").fill("30")
    page.get_by_label("Check every candidate").select_option("Yes")
    click(page, "Save thresholds")
    expect(page.get_by_role("status")).to_have_text("Thresholds saved.")

    project = Project.objects.get()
    assert (project.paused, project.rules_name, project.smallest_object) == (True, "solo", 8)
    assert project.thresholds == {"lease_minutes": 30, "negative_all": True}


def test_a_lead_finds_edits_and_merges_a_category(page, cast):
    go_to(page, "Vocabulary")
    page.get_by_label("Search categories").fill("PUP")
    click(page, "Search")
    expect(page.get_by_role("heading", name="1 of 3 categories")).to_be_visible()
    go_to(page, "Edit puppy")
    page.get_by_label("Name", exact=True).fill("Cat")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("already a category called “cat”")
    page.get_by_label("Name", exact=True).fill("pup")
    page.get_by_label("Synonyms").fill("whelp\n")
    click(page, "Save")

    go_to(page, "Edit pup")
    page.get_by_label("Merge into").select_option(label="dog")
    click(page, "Merge")
    expect(page.get_by_role("heading", name="2 categories")).to_be_visible()
    assert cast.category("dog").synonyms == ["pup", "whelp"]


def test_a_token_is_shown_once(page):
    go_to(page, "API tokens")
    page.get_by_label("Token name").fill("nightly")
    click(page, "Create token")
    expect(page.get_by_label("Your new token")).to_be_visible()
    headers = {"Authorization": f"Bearer {page.get_by_label('Your new token').input_value()}"}
    assert page.request.get("/api/projects/", headers=headers).ok
    page.reload()
    expect(page.get_by_label("Your new token")).to_be_hidden()
    click(page, "Revoke nightly")
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    assert page.request.get("/api/projects/", headers=headers).status == 401
