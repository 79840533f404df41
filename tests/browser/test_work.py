"""Several workers take a photo through the six stages, and the page copes with what goes wrong."""

import json
import zipfile
from pathlib import Path

import pytest
import skimage.data
from django.contrib.auth.models import User
from playwright.sync_api import expect
from pycocotools.coco import COCO
from shapely import Polygon

from annotation.geometry import to_shapely
from annotation.images import add_images, sources_in
from annotation.models import Mask
from annotation.vocabulary import Term, add_vocabulary
from pipeline import projects
from pipeline.audit import audit
from pipeline.background import jobs
from pipeline.models import Answer
from pipeline.oversight.flags import flagged
from tests.browser.driver import Worker, sign_in

PHOTOS = Path(skimage.data.data_dir)
TERMS = [
    Term(name="cup", synonyms=["cup", "coffee_cup"], definition="a small open container for drinking"),
    Term(name="spoon", definition="cutlery with a shallow bowl"),
    Term(name="cupboard", definition="a cabinet with shelves"),
]
# In coffee.png
ON_CUP, ON_SPOON = (290, 140), (360, 285)
CUP = [(172, 110), (210, 40), (290, 18), (380, 45), (410, 115), (365, 230), (290, 265), (200, 215)]
BOX = [(200, 80), (400, 80), (400, 260), (200, 260)]


class Team:
    """A project holding one photo of a cup of coffee."""

    def __init__(self, new_page, origin, rules):
        self.new_page, self.origin = new_page, origin
        self.project = projects.create_project("Kitchen", rules=rules)
        add_vocabulary(self.project, TERMS)
        self.add_photo("coffee.png")

    def add_photo(self, name):
        add_images(self.project, sources_in([PHOTOS / name]))

    def member(self, name, role):
        user = User.objects.create_user(name)
        projects.join(self.project, user, role)
        return user

    def worker(self, name, **browser_options):
        page = self.new_page(viewport={"width": 1280, "height": 720}, **browser_options)
        return Worker(page, self.member(name, "worker"), self.project, self.origin)


@pytest.fixture
def team(new_page, live_server):
    return Team(new_page, live_server.url, "team")


@pytest.fixture
def solo(new_page, live_server):
    return Team(new_page, live_server.url, "solo")


def ready_to_outline(worker, *more_marks):
    worker.start().spot(ON_CUP, "cup")
    worker.submit()
    worker.press("y")
    worker.click(*more_marks)
    worker.submit()
    assert worker.stage == "segment"
    worker.press("f")
    return worker


def last_answer():
    return Answer.objects.latest("id").content


def overlap(segmentation, expected):
    drawn = to_shapely(segmentation)
    return drawn.intersection(expected).area / drawn.union(expected).area


def test_workers_take_a_photo_through_all_six_stages_and_the_lead_downloads_it(team, tmp_path):
    ana, ben, cho = (team.worker(name) for name in ("ana", "ben", "cho"))

    ana.start().spot(ON_CUP, "coffee c")
    ana.spot(ON_SPOON, "cabinet")
    ana.submit()
    for _ in range(2):
        assert ana.stage == "mark"
        if "cupboard" in ana.page.get_by_role("heading", level=1).inner_text():
            ana.submit("n")
        else:
            ana.sees("a small open container for drinking")
            ana.press("y")
            ana.submit()

    assert ana.stage == "segment"
    ana.press("f")
    ana.outline(BOX)
    ana.submit()
    ana.sees("Waiting for more work")
    ana.page.goto("about:blank")  # Or her page would take the tasks meant for the others.

    assert ben.start("verify").stage == "verify"
    ben.press("1", "3")
    ben.submit("Enter")

    assert cho.start("segment").stage == "segment"
    cho.sees("Spills over")
    cho.sees("Too coarse")
    cho.press("f")
    cho.outline(CUP)
    cho.submit()

    ben.gets("verify")
    ben.submit("y")
    assert ana.start().stage == "recall"
    ana.submit("n")

    team.add_photo("chelsea.png")
    ana.start().submit()
    jobs.run_due()
    ana.gets("negative")
    ana.submit("n")
    jobs.run_due()
    ana.sees("All done")
    assert audit(team.project) == []

    lead = team.new_page()
    sign_in(lead, team.member("lee", "lead"), team.origin)
    lead.goto(f"/projects/{team.project.id}/export/")
    lead.get_by_role("radio", name="LVIS").check()
    with lead.expect_response(lambda response: response.request.method == "POST"):
        lead.get_by_role("button", name="Start export").click()
    jobs.run_due()
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Download").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)

    (path,) = tmp_path.rglob("annotations.json")
    exported = json.loads(path.read_text())
    cup = next(category["id"] for category in exported["categories"] if category["name"] == "cup")
    images = {image["file_name"]: image for image in exported["images"]}
    (annotation,) = COCO(path).loadAnns([each["id"] for each in exported["annotations"]])
    assert (annotation["image_id"], annotation["category_id"]) == (images["coffee.png"]["id"], cup)
    assert overlap(annotation["segmentation"], Polygon(CUP)) > 0.99
    assert images["coffee.png"]["not_exhaustive_category_ids"] == []
    assert images["chelsea.png"]["neg_category_ids"] == [cup]
    assert (path.parent / "images/coffee.png").is_file()


def test_drawing_and_mending_on_an_office_network_and_a_dense_screen(new_page, office_url):
    ana = ready_to_outline(Team(new_page, office_url, "solo").worker("ana", device_scale_factor=2))
    assert ana.page.evaluate("isSecureContext") is False
    assert ana.viewer.locator("> canvas").last.evaluate("it => it.width / it.clientWidth") > 1.99

    ana.outline(BOX)
    ana.drag((400, 260), (420, 300))  # Move a vertex.
    ana.drag((300, 80), (300, 40))  # Pull a new one out of an edge.
    ana.click((200, 260), button="right")
    ana.press("Control+z", "Control+z", "Control+Shift+z")
    with ana.dragging((200, 80), (20, 20)):
        ana.press("Escape")
    ana.press("x")
    hole = [(250, 180), (320, 180), (320, 230), (250, 230)]
    ana.drag(*hole, hole[0])  # Trace it.
    ana.press("a")
    piece = [(480, 300), (560, 300), (560, 360)]
    ana.click(*piece, (100, 350))
    ana.press("Backspace")
    ana.submit()

    body = Polygon([(200, 80), (300, 40), (400, 80), (420, 300), (200, 260)], [hole])
    assert overlap(Mask.objects.get().segmentation, body.union(Polygon(piece))) > 0.99


def test_zooming_and_panning_move_the_view_and_draw_nothing(solo):
    ana = ready_to_outline(solo.worker("ana"))
    fitted, (before,) = ana.camera, ana.on_screen(ON_CUP)

    ana.hover(ON_CUP)
    ana.page.mouse.wheel(0, -300)
    expect(ana.viewer).not_to_have_attribute("data-camera", json.dumps(fitted, separators=(",", ":")))
    assert ana.camera["scale"] > fitted["scale"]
    assert ana.on_screen(ON_CUP)[0] == pytest.approx(before, abs=1.5)

    (destination,) = ana.on_screen((330, 180))
    ana.drag(ON_CUP, (310, 160), button="middle")
    ana.page.keyboard.down("Space")
    ana.drag(ON_CUP, (310, 160))
    ana.page.keyboard.up("Space")
    assert ana.on_screen(ON_CUP)[0] == pytest.approx(destination, abs=1.5)

    ana.press("f")
    assert ana.camera == fitted
    expect(ana.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_refused_answer_comes_back_with_its_drawing(solo):
    ana = ready_to_outline(solo.worker("ana"))
    projects.configure(solo.project, smallest_object=300)
    ana.outline(CUP)
    ana.press("Control+Enter")
    ana.sees("outlines nothing under 300 pixels")
    expect(ana.page.get_by_role("button", name="Submit outline")).to_be_enabled()

    ana.press("t")
    ana.submit()
    assert last_answer()["result"] == {"kind": "too_small"}


def test_an_object_can_be_called_a_duplicate_or_renamed(solo):
    ana = ready_to_outline(solo.worker("ana"), (250, 200), ON_SPOON)
    ana.outline(CUP)
    ana.submit()

    ana.press("d")
    ana.submit()
    assert last_answer()["result"]["kind"] == "already_outlined"

    ana.press("n")
    ana.name("spo")
    ana.submit()
    spoon = solo.project.categories.get(name="spoon")
    assert last_answer()["result"] == {"kind": "wrong_category", "category": spoon.id}


def test_a_skipped_task_comes_back_and_a_flagged_one_goes_to_the_lead(solo):
    ana = solo.worker("ana").start()
    ana.submit("Control+.")
    ana.sees("the task that you skipped")
    ana.gets("spot")

    ana.press("!")
    ana.page.keyboard.type("Too dark, so no shortcuts fire here")
    ana.submit("Enter")
    ana.sees("flagged and wait for the lead")
    assert len(flagged(solo.project)) == 1


def test_a_paused_project_says_so_and_the_chooser_keeps_to_one_stage(solo):
    projects.configure(solo.project, paused=True)
    ana = solo.worker("ana").start()
    ana.sees("This project is paused")

    projects.configure(solo.project, paused=False)
    ana.page.get_by_label("Work on").select_option("recall")
    ana.sees("Nothing at this stage")
    ana.submit("Enter")
    assert ana.stage == "spot"
