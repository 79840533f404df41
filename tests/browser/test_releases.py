import hashlib

from playwright.sync_api import expect

from frontend.people import accounts
from tests.browser.test_lead import click, go_to, run_jobs
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import LEFT, Cast


def test_a_lead_makes_and_downloads_a_release(new_page):
    cast = Cast(scenes=())
    page, api = new_page(), f"/api/projects/{cast.project.pk}/releases/"
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.goto(f"/projects/{cast.project.pk}/releases/")
    expect(page.get_by_text("Nothing to release yet")).to_be_visible()

    cast.add_images({"dog": [LEFT]}, {"cat": [LEFT]})
    cast.work().add_images({})
    page.reload()
    page.get_by_label("YOLO").uncheck()
    page.get_by_label("Train %").fill("90")
    click(page, "Make a release")
    expect(page.get_by_role("alert")).to_contain_text("90/10/10")
    page.get_by_label("Test %").fill("0")
    click(page, "Make a release")
    expect(page.get_by_text("Building…")).to_be_visible()
    run_jobs(page, "release")
    go_to(page, "Open release 1")
    expect(page.get_by_text("1 image left out: not finished").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="LVIS With photos").click()
    sha256 = hashlib.sha256(download.value.path().read_bytes()).hexdigest()
    expect(page.locator("pre").first).to_contain_text(f"{sha256}  {download.value.suggested_filename}")

    [listed] = page.request.get(api).json()["results"]
    assert listed["masks"] == 2 and "yolo" not in listed["formats"]
    bare = listed["archives"][1]
    assert hashlib.sha256(page.request.get(bare["download"]).body()).hexdigest() == bare["sha256"]
    whole, url = download.value.path().read_bytes(), listed["archives"][0]["download"]
    rest = page.request.get(url, headers={"Range": "bytes=99-", "If-Range": f'"{sha256}"'})
    assert (rest.status, rest.body()) == (206, whole[99:])
    assert rest.headers["content-range"] == f"bytes 99-{len(whole) - 1}/{len(whole)}"
    assert page.request.get(url, headers={"Range": "bytes=99-", "If-Range": '"other"'}).body() == whole
    assert page.request.get(url, headers={"Range": f"bytes={len(whole)}-"}).status == 416
    assert page.request.get(f"{api}1/").json()["manifests"]["coco"]["images_left_out"] == 1
    assert "## Verified pairs" in page.request.get(f"{api}1/datasheet/").text()
    assert [page.request.get(api + path).status for path in ("2/", "1/archives/yolo/")] == [404, 404]
