"""A lead's whole job, from an empty server to a release and a payout, with no command line."""

import csv
import hashlib
import io
import json
import zipfile
from collections import Counter
from posixpath import basename

from PIL import Image
from playwright.sync_api import expect

from frontend.people import accounts
from pipeline.models import Answer, Project
from pipeline.tasks import catch_up
from tests.browser.driver import Worker, check_accessible
from tests.browser.test_lead import click, create_account, go_to, run_jobs
from tests.frontend.samples import trusted_file, zipped
from tests.pipeline.cast import HEIGHT, LEFT, REJECT, RIGHT, WIDTH, Cast, Person, box
from tests.recount import check_dashboard
from tests.recount.crew import check_pay, check_people

SCENES = {"0.png": {"dog": [LEFT, RIGHT]}, "inner/1.png": {"cat": [LEFT]}, "zipped.png": {"dog": [RIGHT]}}
CENTS = {"spot": 5, "segment": 25, "verify": 2}


class Invited(Person):
    def __init__(self, member):
        self.project, self.user, self.member = member.project, member.user, member


class Crew(Cast):
    """The project and the workers that the pages made."""

    def __init__(self):
        self.project, self.scenes = Project.objects.get(), SCENES
        self.ids = dict(self.project.categories.values_list("name", "id"))
        self.people = [Invited(each) for each in self.project.members.filter(role="worker").order_by("id")]


def photo(shade):
    data = io.BytesIO()
    Image.new("RGB", (WIDTH, HEIGHT), (shade, 90, 90)).save(data, "PNG")
    return data.getvalue()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path()


def create_project(page):
    assert not page.evaluate("isSecureContext")
    create_account(page, "Lead")
    go_to(page, "New project")
    page.get_by_label("Project name").fill("Street")
    for people, rules in (("1", "solo"), ("2", "team"), ("9", "adaptive")):
        page.get_by_label("How many people").fill(people)
        expect(page.locator("[name=rules]:checked")).to_have_value(rules)
    click(page, "Create project")
    expect(page.get_by_role("heading", name="Set up your project")).to_be_visible()
    check_accessible(page)


def add_photos(page, folder):
    (folder / "inner").mkdir(parents=True)
    (folder / "0.png").write_bytes(photo(0))
    (folder / "inner/1.png").write_bytes(photo(80))
    (folder / "inner/cut.png").write_bytes(photo(120)[:60])
    (folder / "more.zip").write_bytes(zipped({"zipped.png": photo(160)}))
    go_to(page, "Add images")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("All sent")).to_be_visible()
    run_jobs(page, "upload")
    expect(page.get_by_text("Added 3 images. Could not add 1 file:")).to_be_visible()
    expect(page.get_by_label("Refused files")).to_contain_text("inner/cut.png")
    expect(page.locator(".gallery")).to_contain_text("inner/1.png")


def set_the_task(page, folder):
    go_to(page, "Next: Add categories")
    page.get_by_label("Type or paste names").fill("dog\ncat\nbus")
    click(page, "Add names")
    expect(page.get_by_role("heading", name="3 categories")).to_be_visible()

    go_to(page, "Next: Compare rules")
    page.get_by_role("radio", name="Team").check()
    click(page, "Save settings")
    expect(page.get_by_role("status")).to_have_text("Settings saved.")
    # Training would use up the one gold photo.
    page.locator("[name$=training]").fill("0")
    click(page, "Save thresholds")
    expect(page.get_by_role("status")).to_have_text("Thresholds saved.")

    go_to(page, "Next: Add gold")
    (folder / "gold.zip").write_bytes(zipped({"gold.png": photo(240)}))
    page.get_by_label("COCO or LVIS file").set_input_files(trusted_file(folder, "gold.png"))
    page.get_by_label("Zip of its photos").set_input_files(folder / "gold.zip")
    click(page, "Upload")
    run_jobs(page, "gold_upload")

    go_to(page, "Next: Set pay")
    for stage, cents in CENTS.items():
        page.locator(f"#price-{stage}").fill(str(cents / 100))
    click(page, "Set the rate")
    expect(page.get_by_role("status")).to_have_text("The rate applies from now on.")


def invite(page, ana, ben, origin):
    go_to(page, "Next: Invite workers")
    click(page, "Create invite link")
    click(page, "Copy")
    page.get_by_label("Who the link is for").press("Control+v")
    link = page.get_by_label("Who the link is for").input_value()
    assert link.startswith(f"{origin}/join/")
    for worker, name in ((ana, "Ana"), (ben, "Ben")):
        worker.goto(link)
        create_account(worker, name)
        expect(worker.get_by_role("link", name="Start working")).to_be_visible()
        expect(worker.get_by_role("link", name="Settings")).to_have_count(0)
    expect(page.get_by_role("link", name="Ben", exact=True)).to_be_visible()
    check_accessible(page)

    click(ben, "Sign out")
    ben.goto(link)
    go_to(ben, "Sign in")
    create_account(ben, "ben")
    click(ben, "Join project")
    expect(ben.get_by_role("heading", name="Street")).to_be_visible()


def check_dashboards(page, project):
    """Returns the names of the figures and charts that were recounted."""
    catch_up(project)
    go_to(page, "Overview")
    checked = check_dashboard(page.content(), project)
    check_accessible(page)
    stages = page.eval_on_selector_all("a[href*='/stages/']", "links => links.map((link) => link.href)")
    for url in set(stages):
        page.goto(url)
        checked |= check_dashboard(page.content(), project)
    check_accessible(page)
    for name, check in (("People", check_people), ("Pay", check_pay)):
        go_to(page, name)
        check(page.content(), project)
    return checked


def check_release(page):
    go_to(page, "Releases")
    click(page, "Make a release")
    run_jobs(page, "release")
    go_to(page, "Open release 1")
    archive = zipfile.ZipFile(download(page, "LVIS With photos"))
    found = []
    for split in {"train.json", "val.json", "test.json"} & set(archive.namelist()):
        data = json.loads(archive.read(split))
        images = {each["id"]: each["file_name"] for each in data["images"]}
        names = {each["id"]: each["name"] for each in data["categories"]}
        for mask in data["annotations"]:
            found.append((images[mask["image_id"]], names[mask["category_id"]], tuple(mask["bbox"])))
    # A release keeps its photos in one folder.
    scenes = {basename(image): scene for image, scene in SCENES.items()}
    assert sorted(found) == sorted(
        (image, name, box(at)) for image, scene in scenes.items() for name in scene for at in scene[name]
    )
    sums = dict(line.split("  ")[::-1] for line in archive.read("SHA256SUMS").decode().splitlines())
    assert {"DATASHEET.md", "REPORT.html", *(f"images/{name}" for name in scenes)} <= sums.keys()
    assert sums == {name: hashlib.sha256(archive.read(name)).hexdigest() for name in sums}


def check_payout(page):
    earned = Counter()
    for name, stage in Answer.objects.values_list("member__user__username", "question__stage"):
        earned[name] += CENTS.get(stage, 0)
    go_to(page, "Pay")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Record a payout")
    _, *rows = csv.reader(download(page, "payout-1.csv").read_text().splitlines())
    assert sorted(row[-3:] for row in rows) == [
        [name, f"{earned[name] / 100:.2f}", "USD"] for name in ("Ana", "Ben")
    ]
    expect(page.get_by_role("button", name="Record a payout")).to_have_count(0)


def test_from_an_empty_server_to_a_release_and_a_payout_over_plain_http(new_page, office_url, tmp_path):
    page, anas_page = new_page(), new_page()
    page.goto(office_url + accounts.setup_link())
    create_project(page)
    add_photos(page, tmp_path / "photos")
    set_the_task(page, tmp_path)
    invite(page, anas_page, new_page(), office_url)

    crew = Crew().work("spot", "mark", "segment")
    # Gold comes first, and may hide among real tasks.
    for judge in crew.people:
        while task := judge.task("verify"):
            real = crew.project.questions.filter(assignments=task.assignment).exists()
            judge.submit(task, REJECT if real else crew.right_answer(task))
            catch_up(crew.project)
    Worker(anas_page, crew.people[0].user, crew.project, office_url).start().sees("Earned $")
    anas_page.close()
    checked = check_dashboards(page, crew.project)
    assert {f"{stage}.settled" for stage in ("spot", "mark", "segment", "verify", "negative")} <= checked
    assert {"masks", "spent", "gold_accuracy", "unspotted", "verify.rejected.1"} <= checked
    assert {"Answers per hour", "Seconds per answer", "Reasons given for rejected masks"} <= checked

    crew.work().check()
    go_to(page, "Overview")
    expect(page.get_by_text("Every image is finished.")).to_be_visible()
    assert "images_finished" in check_dashboard(page.content(), crew.project)
    check_release(page)
    check_payout(page)
    check_pay(page.content(), crew.project)
