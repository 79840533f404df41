"""A lead's pages and routes, in each workflow."""

import pytest

from frontend.pages.drawings import drawing
from frontend.people import accounts
from pipeline.background import jobs
from pipeline.gold.sources import promote
from pipeline.models import Project
from pipeline.stages.messages import Point
from tests.pipeline.cast import Cast

STACK = {"cup": [Point(60, 50)], "plate": [Point(80, 50)]}


@pytest.fixture
def led(client, lead):
    """Make a cast whose lead is signed in, and return it with a reader of its pages."""

    def make(**options):
        cast = Cast(**options)
        accounts.adopt(cast.project)
        client.force_login(lead)
        return cast, lambda path="": client.get(f"/projects/{cast.project.pk}/{path}")

    return make


def test_a_script_chooses_the_workflow(api):
    made = api.post("/api/projects/", {"name": "objects", "workflow": "salient"}).json()
    assert Project.objects.get(pk=made["id"]).stage_names == ("box", "segment", "verify")
    assert api.post(f"/api/projects/{made['id']}/vocabulary/", {"text": "dog"}).status_code == 400
    assert "panoptic" in api.post("/api/projects/", {"name": "x", "workflow": "panoptic"}).json()["detail"]


@pytest.mark.parametrize(
    ("workflow", "threshold", "format"),
    [("amodal", "order_votes", "cocoa"), ("salient", "box_agreeing", "saliency")],
)
def test_pages_ask_for_no_vocabulary_and_offer_what_the_workflow_uses(led, workflow, threshold, format):
    _, page = led(workflow=workflow)

    assert "Start working" in page().text
    assert "Add categories" not in page().text + page("images/").text
    assert threshold in page("settings/").text
    assert "spot_runs" not in page("settings/").text
    assert f'value="{format}" checked' in page("export/").text
    assert page("completion/").status_code == 404


def test_a_flagged_scene_is_drawn_and_named(led):
    cast, page = led(workflow="amodal", scenes=[STACK])
    judge, task = next((each, task) for each in cast.work("scene").people if (task := each.task("review")))
    judge.flags(task)

    assert "Nearest first: cup, plate" in page("queue/").text
    assert page("queue/").text.count("<path") == 2


def test_gold_and_answers_are_drawn_for_scenes_and_boxes(db):
    scenes, boxes = (Cast(workflow=each, scenes=[STACK]).work().project for each in ("amodal", "salient"))
    promote(scenes), promote(boxes)
    jobs.run_due()

    def theirs(project, stage, answer):
        layer = drawing(project.gold.filter(stage=stage).first(), {}, answer)["layers"][-1]
        return layer.words, len(layer.shapes)

    behind = "second" if scenes.gold.get(stage="order").solution["front"] == "first" else "first"
    assert theirs(scenes, "order", {"front": behind}) == ("“plate” is in front.", 1)
    assert theirs(scenes, "scene", {"regions": []}) == ("No regions.", 0)
    returned = {"accept": False, "notes": [{"text": "Too big", "region": 1}]}
    assert theirs(scenes, "review", returned) == ("Return. “Too big”", 1)
    assert theirs(boxes, "box", {"boxes": [[1, 2, 3, 4], [5, 6, 7, 8]]}) == ("2 boxes.", 2)


def test_a_script_sends_masks_on(led, api):
    cast, page = led()
    url = f"/api/projects/{cast.work().project.pk}/completion/"

    assert api.get(url).json() == api.post(url, {"count": 5}).json() == {"images": 1}
    assert api.post(url, {"count": 5}).status_code == 400
    assert cast.work().masks().filter(kind="amodal").count() == 1
    assert 'value="cocoa"' in page("export/").text


def test_a_script_has_a_sample_drawn_again_and_measures_agreement(led, api):
    cast, page = led(workflow="amodal", people=3, scenes=[STACK])
    base = f"/api/projects/{cast.project.pk}/"

    assert "4 people" in api.post(f"{base}repeats/", {"images": 1, "times": 3}).json()["detail"]
    assert api.post(f"{base}repeats/", {"images": 1}).json() == {"scenes": 1}
    cast.work()
    api.post(f"{base}agreement/")
    jobs.run_due()

    result = api.get(f"{base}agreement/").json()["result"]
    assert (result["comparisons"], result["region_f"], result["edge_f"]) == (1, 1, 1)
    assert "1 comparison on 1 image" in page("agreement/").text


def test_stuff_stays_set_through_other_edits(led, api):
    cast, _ = led()
    url = f"/api/projects/{cast.project.pk}/categories/{cast.ids['dog']}/"

    api.patch(url, {"stuff": True})
    assert api.patch(url, {"name": "grass"}).json()["stuff"]
    assert not api.patch(url, {"stuff": False}).json()["stuff"]
