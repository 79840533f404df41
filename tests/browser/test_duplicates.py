import io
import zipfile
from functools import partial
from random import Random

from PIL import Image
from playwright.sync_api import expect
from skimage import data

from annotation.images import Source, add_images
from benchmarks.duplicates import altered
from frontend.people import accounts
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.models import Job
from tests.browser.test_lead import click, go_to, run_jobs
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import Cast


def photos():
    files = {}
    for name in ("astronaut", "coffee", "chelsea"):
        out = io.BytesIO()
        Image.fromarray(getattr(data, name)()).save(out, "JPEG")
        files[f"{name}.jpg"] = out.getvalue()
    for name, change in (("coffee", "cropped"), ("coffee", "recompressed"), ("astronaut", "cropped")):
        files[f"{name}-{change}.jpg"] = altered(files[f"{name}.jpg"], change, Random(1))
    return [Source(name, partial(io.BytesIO, content)) for name, content in files.items()]


def exported(project):
    job = transfers.start_export(project, "lvis", images=True, partial=False)
    jobs.run_due()
    job.refresh_from_db()
    with transfers.open_export(job) as file, zipfile.ZipFile(file) as archive:
        return {name.rpartition("/")[2] for name in archive.namelist() if name.endswith(".jpg")}


def test_a_lead_screens_leaves_out_and_puts_back(new_page):
    project = Cast(scenes=()).project
    add_images(project, photos()[:-1])
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.get_by_role("link", name=project.name).click()
    go_to(page, "Duplicates")
    expect(page.get_by_text("Not screened yet")).to_be_visible()
    click(page, "Screen the images")
    run_jobs(page, "screen")
    expect(page.get_by_role("heading", name="1 group")).to_be_visible()

    add_images(project, photos())
    click(page, "Screen the images")
    run_jobs(page, "screen")
    result = Job.objects.filter(kind="screen").latest("created_at").result
    assert result == {"images": 6, "new": 1, "unreadable": 0, "groups": 2}
    click(page, "Leave out coffee-cropped.jpg")
    expect(page.get_by_role("button", name="Put back coffee-cropped.jpg")).to_be_focused()
    for picture in page.locator(".copies img").all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    groups = page.request.get(f"/api/projects/{project.pk}/duplicates/").json()["results"]
    assert [[(each["kept"], each["suggested"]) for each in group["images"]] for group in groups] == [
        [(True, False), (True, True)],
        [(True, False), (True, True), (False, False)],
    ]

    click(page, "Leave out the 2 suggested")
    run_jobs(page, "thin_out")
    add_images(project, photos())
    assert {image.name for image in project.images.filter(sheets__in=project.sheets)} == {
        "astronaut.jpg",
        "coffee.jpg",
        "chelsea.jpg",
    }
    assert len(exported(project)) == 3
    go_to(page, "See the 3 left out")
    click(page, "Put back coffee-cropped.jpg")
    expect(page.get_by_role("heading", name="2 images left out")).to_be_visible()
    assert len(exported(project)) == 4
