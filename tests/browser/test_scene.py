"""An amodal scene, from the first click to the export."""

import json
from itertools import chain

import pytest
from playwright.sync_api import expect
from shapely import Polygon

from annotation.export import export
from annotation.geometry import to_shapely
from annotation.images import add_images, sources_in
from annotation.models import Mask, SharedEdge
from annotation.scenes import Region
from annotation.vocabulary import Term, add_vocabulary
from pipeline import amodal
from pipeline.gold.files import add_scenes
from pipeline.projects import configure, create_project
from pipeline.tasks import catch_up
from tests.browser.driver import Worker, check_accessible
from tests.browser.test_work import PHOTOS
from tests.pipeline.cast import LEFT, MIDDLE, Cast, Person

CUP = [(170, 100), (210, 35), (290, 15), (380, 40), (410, 110), (370, 230), (290, 270), (200, 230)]
SAUCER = [(75, 230), (150, 110), (300, 70), (440, 120), (480, 230), (410, 350), (280, 390), (130, 340)]
# It touches the saucer from the fourth corner to the sixth, and runs past the photo's right edge.
TABLE = [SAUCER[3], SAUCER[5], (620, 390), (620, 60), (360, 60)]


def listed(worker):
    return worker.page.get_by_role("list", name="Regions").locator("b")


def test_a_scene_is_drawn_returned_ordered_and_exported(new_page, live_server, tmp_path):
    project = create_project("Coffee", rules="team", workflow="amodal")
    add_vocabulary(project, [Term("saucer", definition="a small dish under a cup")])
    add_images(project, sources_in([PHOTOS / "coffee.png"]))
    catch_up(project)
    ana, ben = (Worker(new_page(), Person(project).user, project, live_server.url) for _ in range(2))

    ana.start("scene").outline(SAUCER)
    ana.page.keyboard.type("sau")
    check_accessible(ana.page)
    ana.press("ArrowDown", "Enter")
    ana.outline(TABLE)
    ana.name("table")
    ana.press("t")
    ana.outline(CUP)
    ana.press("Control+Enter")
    ana.sees("Every region needs a name")
    ana.name("cup")
    expect(listed(ana)).to_have_text(["cup", "table", "saucer"])

    ana.press("]")
    expect(listed(ana)).to_have_text(["table", "cup", "saucer"])
    listed(ana).first.drag_to(listed(ana).last, target_position={"x": 5, "y": 16})
    expect(listed(ana)).to_have_text(["cup", "saucer", "table"])
    ana.press("Control+z")
    expect(listed(ana)).to_have_text(["table", "cup", "saucer"])
    ana.start("scene").press(".", "l")
    expect(listed(ana)).to_have_text(["table", "cup", "saucer"])
    ana.sees("peeled away")
    check_accessible(ana.page)
    ana.hand_in()

    ben.start("review").click((550, 200))
    ben.press("m")
    ben.page.keyboard.type("The <table> is behind.")
    ben.press("Enter")
    check_accessible(ben.page)
    ben.hand_in("n")

    ana.start("scene")
    expect(ana.page.get_by_role("listitem").filter(has_text="stuff")).to_contain_text(
        "The <table> is behind."
    )
    ana.click((550, 200), button="right")
    ana.press("]", "]")
    check_accessible(ana.page)
    ana.hand_in()
    ben.start("review").hand_in("y")

    for _ in ("saucer", "table"):
        ben.start("order")
        check_accessible(ben.page)
        key = ben.page.get_by_role("button", name="cup is in front").get_attribute("aria-keyshortcuts")
        ben.hand_in(key)

    export(project, "cocoa", tmp_path / "out", images=False)
    (path,) = (each for each in (tmp_path / "out").rglob("*.json") if each.name != "manifest.json")
    (scene,) = json.loads(path.read_text())["annotations"]
    regions = scene["regions"]
    assert [(each["name"], each["isStuff"]) for each in regions] == [("cup", 0), ("saucer", 0), ("table", 1)]
    assert scene["depth_constraint"] == "1-2,1-3"
    hidden = Polygon(CUP).intersection(Polygon(SAUCER)).area / Polygon(SAUCER).area
    assert [each["occlude_rate"] for each in regions[:2]] == pytest.approx([0, hidden], abs=0.02)

    masks = Mask.objects.filter(kind=Mask.Kind.AMODAL).order_by("instance__depth")
    _, saucer, table = (to_shapely(mask.segmentation) for mask in masks)
    assert table.bounds[2] == pytest.approx(620, abs=1)
    assert saucer.intersection(table).area == 0
    assert saucer.intersection(table).length > 200
    assert SharedEdge.objects.count() == 1


def test_accepted_masks_are_completed_but_not_renamed(new_page, live_server):
    cast = Cast("solo", scenes=[{"dog": [LEFT, MIDDLE]}]).work()
    amodal.send_on(cast.project)
    catch_up(cast.project)
    ana = Worker(new_page(), cast.people[0].user, cast.project, live_server.url).start("scene")
    expect(ana.page.get_by_role("combobox", name="Name the")).to_have_count(0)
    expect(ana.page.get_by_role("button", name="Remove")).to_have_count(0)
    ana.click((LEFT.x, LEFT.y), button="right")
    ana.outline([(35, 45), (95, 45), (95, 55), (35, 55)])
    ana.press("]")
    ana.sees("58% hidden")
    check_accessible(ana.page)
    ana.hand_in()

    masks = Mask.objects.filter(kind=Mask.Kind.AMODAL).order_by("instance__depth")
    assert [mask.area for mask in masks] == pytest.approx([400, 950], rel=0.03)


def test_each_scene_stage_has_its_lesson(new_page, live_server):
    project = create_project("Coffee", rules="team", workflow="amodal")
    configure(project, thresholds={"training": 1, "qualifying": 0, "gold_share": 0})
    add_images(project, sources_in([PHOTOS / "coffee.png"]))
    rings = {"cup": CUP, "saucer": SAUCER}
    truth = [Region(name, False, [[*chain(*ring)]]) for name, ring in rings.items()]
    add_scenes(project, {project.images.get(): truth})
    add_images(project, sources_in([PHOTOS / "chelsea.png"]))
    catch_up(project)
    ana, ben = (Worker(new_page(), Person(project).user, project, live_server.url) for _ in range(2))

    def learns(worker, key, lesson):
        worker.sees("Practice.")
        worker.press(key)
        expect(worker.main).to_have_attribute("data-state", "lesson")
        worker.sees(lesson)
        check_accessible(worker.page)
        worker.go_on()

    ana.start("scene").outline(CUP[::2])
    ana.name("mug")
    learns(ana, "Control+Enter", "cup, saucer")
    for name, ring in {
        "cat": [(20, 20), (400, 20), (400, 280)],
        "eye": [(250, 90), (350, 90), (350, 170)],
    }.items():
        ana.outline(ring)
        ana.name(name)
    ana.hand_in()

    ben.start("review").press("1")
    learns(ben, "n", "Return, with a note on the whole scene")
    ben.hand_in("y")
    learns(ben.start("order"), "3", "“cup” is in front")
