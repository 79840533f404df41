import hashlib
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from frontend.pages.setup import setup_steps
from frontend.people import accounts
from pipeline.background import jobs
from pipeline.models import Answer
from pipeline.planning import Scenery, work_per_image
from pipeline.stages import stages_of
from pipeline.stages.messages import Point
from tests.pipeline.cast import LEFT, Cast


def test_set_up_leads_from_step_to_step_and_ends(project):
    steps = setup_steps(project)
    assert [step.route for step in steps] == ["images", "vocabulary", "settings", "gold", "pay", "people"]
    assert [step.route for step in steps if step.is_next] == ["images"]
    assert [step.route for step in setup_steps(Cast().project) if step.is_next] == ["settings"]
    assert [step.route for step in steps if step.optional] == ["gold", "pay"]
    assert setup_steps(Cast("solo").project) == []
    assert setup_steps(Cast().work().project) == []


def test_someone_alone_is_led_from_the_last_step_to_the_first_task(client, lead):
    cast = Cast("solo")
    accounts.adopt(cast.project)
    client.force_login(lead)
    page = f"/projects/{cast.project.pk}/images/"
    assert "Start working" in client.get(page).text
    cast.work()
    assert "Start working" not in client.get(page).text


@pytest.mark.parametrize(("workflow", "rules"), [("lvis", "team"), ("lvis", "paper"), ("salient", "paper")])
def test_the_model_counts_the_answers_that_a_faultless_crew_gives(db, workflow, rules):
    cast = Cast(rules, workflow=workflow, scenes=[{"dog": [LEFT]}, {"cat": [LEFT]}]).work()
    model = work_per_image(workflow, cast.project.rules, Scenery(1, categories=1), images=2, vocabulary=2)
    given = {stage: Answer.objects.filter(question__stage=stage).count() for stage in model}
    assert given == {stage: 2 * work.answers for stage, work in model.items()}


def test_the_server_knows_a_file_from_its_arrival_and_only_in_its_own_project(project, api):
    other = Cast().project.images.get().sha256
    photo = io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(photo, "PNG")
    sha256, url = hashlib.sha256(photo.getvalue()).hexdigest(), f"/api/projects/{project.pk}/images/"

    def received():
        return api.post(f"{url}received/", {"hashes": [sha256, other]}, format="json").json()["received"]

    assert received() == {}
    job = api.post(url, {"files": SimpleUploadedFile("a.png", photo.getvalue())}, format="multipart").json()
    assert received() == {sha256: job["url"]}
    jobs.run_due()
    assert received() == {sha256: None}


@pytest.mark.parametrize("workflow", ["lvis", "amodal", "salient"])
def test_a_preview_shows_every_stage_before_and_after_the_work_and_writes_nothing(client, lead, workflow):
    scene = {"dog": [LEFT], "cat": [Point(LEFT.x + 22, LEFT.y)]}
    cast = Cast(workflow=workflow, scenes=[scene, {"dog": [LEFT]}], last_look=True)
    accounts.adopt(cast.project)
    client.force_login(lead)
    root = f"/projects/{cast.project.pk}/preview/"

    def look(banner):
        for stage in stages_of(cast.project):
            with CaptureQueriesContext(connection) as queries:
                assert banner in client.get(root, {"stage": stage.name}).text
                reply = client.post(f"/api{root}{stage.name}/work/", "{}", "application/json")
            assert reply.json()["tasks"][0]["view"]["stage"] == stage.name
            assert not [query for query in queries if re.search("INSERT|UPDATE|DELETE", query["sql"])]

    look("Made-up example")
    cast.work()
    look("real questions")
    client.force_login(cast.people[0].user)
    assert client.post(f"/api{root}segment/work/", "{}", "application/json").status_code == 403


def test_a_release_offers_the_workflows_own_format_first(client, lead):
    project = Cast("solo", workflow="salient").work().project
    accounts.adopt(project)
    client.force_login(lead)
    page = client.get(f"/projects/{project.pk}/releases/").text
    assert page.index("Saliency masks") < page.index("LVIS")
