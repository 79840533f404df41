"""A lead's path through the pages."""

import io
import json
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.background import jobs
from pipeline.gold.pool import retire
from pipeline.models import Job, Project
from pipeline.projects import configure
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up
from tests.annotation.samples import plain
from tests.frontend.samples import PASSWORD, flag_a_mask, trusted_file, zipped
from tests.pipeline.cast import HEIGHT, WIDTH, Cast


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def create_account(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def run_jobs(page, kind):
    """Stand in for Celery, once the page has scheduled a job."""
    for _ in range(200):
        if Job.objects.filter(kind=kind, state="due").exists():
            return jobs.run_due()
        page.wait_for_timeout(100)
    pytest.fail(f"The page did not schedule a {kind} job.")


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
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    go_to(page, "Overview")
    cast.work()

    go_to(page, "Export the dataset")
    cast.add_images({})
    page.get_by_role("radio", name="COCO instances").check()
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
    page.get_by_label("weighed votes that rejects").fill("-1.75")
    page.get_by_label("tasks that are gold").fill("0.1")
    click(page, "Save thresholds")
    expect(page.get_by_role("status")).to_have_text("Thresholds saved.")

    project = Project.objects.get()
    assert (project.paused, project.rules_name, project.smallest_object) == (True, "solo", 8)
    assert project.thresholds == {
        "lease_minutes": 30,
        "negative_all": True,
        "verify_reject": -1.75,
        "gold_share": 0.1,
    }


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
    page.get_by_label("This is stuff").check()
    click(page, "Save")
    expect(page.get_by_role("row", name="pup Stuff")).to_be_visible()

    go_to(page, "Edit pup")
    page.get_by_label("Merge into").select_option(label="dog")
    click(page, "Merge")
    expect(page.get_by_role("heading", name="2 categories")).to_be_visible()
    assert cast.category("dog").synonyms == ["pup", "whelp"]


def test_a_lead_uploads_gold_checks_it_and_retires_it(page, cast, tmp_path):
    photo = io.BytesIO()
    Image.new("RGB", (WIDTH, HEIGHT), "teal").save(photo, "PNG")
    (tmp_path / "photos.zip").write_bytes(zipped({"extra.png": photo.getvalue()}))
    go_to(page, "Add gold")
    page.get_by_label("COCO or LVIS file").set_input_files(trusted_file(tmp_path, "extra.png", "lost.png"))
    page.get_by_label("Zip of its photos").set_input_files(tmp_path / "photos.zip")
    click(page, "Upload")
    run_jobs(page, "gold_upload")
    page.get_by_text("1 record refused").click()
    expect(page.get_by_label("Refused records")).to_contain_text("no photo named lost.png")
    go_to(page, "Images")
    expect(page.get_by_role("heading", name="1 image", exact=True)).to_be_visible()

    flagged, suspect = cast.project.gold.filter(stage="verify").order_by("pk")[:2]
    cast.project.gold.filter(pk=flagged.pk).update(flag="That is a fox")
    cast.project.gold.filter(pk=suspect.pk).update(state="suspect", failed=3)
    go_to(page, "Overview")
    go_to(page, "Review")
    page.locator("article", has_text="That is a fox").get_by_role("button", name="It is right").click()
    expect(page.locator("article")).to_have_count(1)
    go_to(page, "Gold")
    expect(page.get_by_role("heading", name="1 gold question to check")).to_be_visible()
    click(page, "Retire")
    expect(page.locator("#doubts")).to_be_hidden()
    assert list(cast.project.gold.exclude(state="active")) == [suspect]
    click(page, "Retire extra.png")
    expect(page.get_by_text("No gold yet")).to_be_visible()

    expect(page.get_by_label("How many photos")).to_have_value("1")
    page.get_by_label("How many photos").fill("20")
    click(page, "Start annotating")
    page.wait_for_url("**/work/?gold=1")
    page.goto(f"/projects/{cast.project.pk}/gold/")
    expect(page.get_by_role("link", name="Resume: 1 photo left")).to_be_visible()


def test_a_lead_reads_the_evidence_pauses_lifts_revokes_and_switches_rules(page, new_page, cast, tmp_path):
    configure(cast.project, thresholds={"training": 0})
    cast.work("spot", "mark", "segment")
    drawer = next(each for each in cast.people if each.member.answers.filter(question__stage="segment"))
    (judge,) = cast.others(drawer)
    go_to(page, "Gold")
    page.get_by_label("COCO or LVIS file").set_input_files(trusted_file(tmp_path, "0.png"))
    click(page, "Upload")
    run_jobs(page, "gold_upload")
    task = judge.task("verify")
    approve = cast.project.gold.get(question__assignments=task.assignment).solution["approve"]
    judge.submit(task, VerifyAnswer(False, ["spill"]) if approve else VerifyAnswer(True))
    catch_up(cast.project)

    go_to(page, "People")
    go_to(page, judge.user.username)
    expect(page.locator(".drawing")).to_contain_text(f"Their answer: {'Reject' if approve else 'Approve'}")
    page.get_by_label("Reason for a pause").fill("Please zoom in.")
    click(page, "Pause at this stage")
    expect(page.get_by_text("Paused by a lead.")).to_be_visible()
    home = new_page()
    home.goto(accounts.sign_in_link(judge.user))
    expect(home.get_by_text("Please zoom in.")).to_be_visible()
    click(page, "Lift the pause")
    expect(page.get_by_label("Reason for a pause")).to_be_visible()
    assert judge.task("verify")

    go_to(page, "Revoke…")
    answers = judge.member.answers.filter(counted=True)
    expect(page.locator(".figure").first).to_have_text(str(answers.count()))
    click(page, "Revoke for good")
    run_jobs(page, "revoke")
    expect(page.get_by_text("is revoked. This is what it did.")).to_be_visible()
    assert not answers.exists()
    cast.project.refresh_from_db()
    cast.people = [drawer]
    retire(cast.project, cast.project.gold.all())
    cast.work()

    go_to(page, "Overview")
    click(page, "Switch to solo rules")
    expect(page.get_by_role("status")).to_have_text("The project now follows the solo rules.")


def test_a_token_is_shown_once(page):
    go_to(page, "All projects")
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


def test_a_lead_sends_masks_on_and_starts_an_amodal_project(page, cast):
    cast.work()
    go_to(page, "Amodal completion")
    click(page, "Send on")
    expect(page.get_by_role("status")).to_have_text("Images sent on: 1.")
    expect(page.get_by_text("No more images are ready")).to_be_visible()

    page.goto("/projects/new/")
    page.get_by_label("Project name").fill("Scenes")
    page.get_by_role("radio", name="Amodal scenes").check()
    expect(page.get_by_role("radio", name="Team One person draws a scene")).to_be_checked()
    click(page, "Create project")
    go_to(page, "Agreement")
    expect(page.get_by_text("No image can be repeated yet.")).to_be_visible()
    cast.project = Project.objects.get(name="Scenes", workflow="amodal")
    cast.add_images({})
    page.reload()
    click(page, "Order 1 repeat")
    expect(page.get_by_role("alert")).to_contain_text("That takes 2 people")
