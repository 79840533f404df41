import json

from django.core.files.storage import default_storage
from playwright.sync_api import expect

from frontend.people import accounts
from pipeline import releases
from pipeline.background import jobs
from pipeline.releases import scoring
from tests.browser.test_lead import click, go_to, run_jobs
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import LEFT, RIGHT, Cast


def test_a_lead_scores_predictions_against_a_release(new_page, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    project = Cast("solo", scenes=[{"dog": [LEFT], "cat": [RIGHT]}]).work().project
    page = new_page()
    page.goto(accounts.sign_in_link(accounts.create_first_lead("Lead", PASSWORD)))
    page.goto(f"/projects/{project.pk}/scoring/")
    expect(page.get_by_text("No release to score against")).to_be_visible()
    releases.start(project, shares={"train": 0, "val": 100, "test": 0}, screen=False)
    jobs.run_due()
    with releases.truth_of(project.releases.get(), "lvis", "val") as truth:
        one = json.loads(truth.read_text())["annotations"][0] | {"score": 1}

    def upload(name, task, results):
        page.get_by_role("radio", name=task).check()
        file = {"name": name, "mimeType": "application/json", "buffer": json.dumps(results).encode()}
        page.get_by_label("Predictions", exact=True).set_input_files(file)
        click(page, "Upload and score")

    def finish():
        expect(page.get_by_text("Scoring…")).to_be_visible()
        run_jobs(page, scoring.SCORE)
        assert default_storage.listdir("uploads") == ([], [])
        page.reload()

    page.reload()
    upload("wrong.json", "Panoptic quality", [one])
    expect(page.get_by_role("alert")).to_contain_text("upload one zip")
    upload("wrong.json", "COCO AP", [one | {"image_id": 77}])
    finish()
    expect(page.get_by_role("alert")).to_contain_text("wrong.json: result [0]: Its image_id, 77,")

    go_to(page, "Back to scoring")
    upload("half.json", "LVIS AP", [one])
    finish()
    expect(page.get_by_role("row", name="All 50.0 50.0", exact=True)).to_be_visible()
    page.get_by_text("By category").click()
    expect(page.get_by_role("row", name="1 100.0 100.0")).to_be_visible()
    go_to(page, "Back to scoring")
    expect(page.get_by_role("row", name="half.json")).to_contain_text("Mask AP 50.0")
    expect(page.get_by_role("row", name="wrong.json")).to_contain_text("Failed")
    latest = page.request.get(f"/api/projects/{project.pk}/scorings/").json()["results"][0]
    assert (latest["name"], "per_category" in latest["result"]) == ("half.json", False)
    assert len(page.request.get(latest["url"]).json()["result"]["per_category"]) == 2
