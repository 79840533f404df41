"""Outlining with the real model's help, and without it once its process is gone."""

from playwright.sync_api import expect
from shapely import Point, Polygon

from annotation.geometry import to_shapely
from annotation.images import add_images, sources_in
from annotation.models import Mask
from pipeline.projects import create_project
from pipeline.tasks import catch_up
from tests.browser.driver import Worker, check_accessible
from tests.browser.editing import Finger, outlining, saved_shape
from tests.browser.test_editor import COFFEE
from tests.browser.test_scene import CUP, listed
from tests.pipeline.cast import Person

ASSIST = "**/assist/"
ON_CUP, ON_RIM, ON_SAUCER = (290, 140), (290, 40), (150, 290)
AROUND_CUP = [(168, 15), (412, 305)]
DRAFT = "JSON.parse(Object.entries(localStorage).find(([key]) => key.includes(':draft:'))[1])"


def suggestions(worker):
    return worker.page.get_by_role("button", name="Suggestion")


def draft(worker):
    return worker.page.evaluate(DRAFT)


def answered(worker):
    """The draft, once the model has answered the last click."""
    worker.page.wait_for_function(f"() => !{DRAFT}.guide.asked")
    return draft(worker)


def test_a_suggestion_is_picked_refined_and_edited(model, new_page, live_server):
    ana = outlining(new_page(has_touch=True), live_server.url, COFFEE, "cup", ON_CUP)
    expect(suggestions(ana).nth(1)).to_be_visible(timeout=60_000)
    check_accessible(ana.page)
    ana.press("2")
    picked = draft(ana)
    assert picked["assistance"] == "picked"

    ana.press("b")
    ana.drag(*AROUND_CUP)
    answered(ana)
    ana.press("i")
    Finger(ana).tap(ON_RIM)
    answered(ana)
    ana.click(ON_SAUCER, button="right")
    answered(ana)
    ana.press("Shift+ArrowUp", "Enter")
    refined = answered(ana)
    assert refined["assistance"] == "refined"
    assert [click["include"] for click in refined["guide"]["answered"]["clicks"]] == [True, True, False, True]
    ana.press(*["Control+z"] * 4)
    assert draft(ana) == picked
    ana.press(*["Control+y"] * 4)
    ana.start().press("f")
    assert draft(ana) == refined

    # A reply that comes once the worker has taken over changes nothing.
    late = []
    ana.page.route(
        ASSIST,
        lambda route: late.append(route) if route.request.post_data_json["points"] else route.fallback(),
    )
    ana.press("i")
    ana.click(ON_SAUCER)
    ana.sees("The model is looking")
    ana.press("a")
    vertex = max((point for part in refined["outline"]["parts"] for point in part[0]), key=lambda at: at[0])
    moved = (vertex[0] + 30, vertex[1])
    with ana.dragging(vertex, moved), ana.page.expect_response(ASSIST) as reply:
        late[0].fallback()
    reply.value.finished()
    ana.submit()

    mask, cup = saved_shape(), Polygon(CUP)
    assert Mask.objects.get().assistance == "edited"
    assert mask.intersection(cup).area / mask.union(cup).area > 0.7
    assert mask.boundary.distance(Point(moved)) < 1
    assert not mask.contains(Point(ON_SAUCER))


def test_the_model_starts_a_region_whose_hidden_part_is_drawn_by_hand(model, new_page, live_server):
    project = create_project("Coffee", rules="solo", workflow="amodal")
    add_images(project, sources_in([COFFEE]))
    catch_up(project)
    ana = Worker(new_page(), Person(project).user, project, live_server.url).start("scene")

    ana.press("i")
    ana.click(ON_SAUCER)
    expect(suggestions(ana).first).to_be_visible(timeout=60_000)
    ana.press("1")
    ana.name("saucer")
    ana.press("a")
    ana.outline([(200, 130), (380, 130), (380, 330), (200, 330)])
    ana.press("b")
    ana.drag(*AROUND_CUP)
    expect(listed(ana)).to_have_count(2)
    ana.name("cup")
    ana.press("i")
    ana.click(ON_CUP)
    answered(ana)
    check_accessible(ana.page)
    ana.press("n", "a")
    ana.outline([(500, 20), (580, 20), (580, 100)])
    ana.name("table")
    ana.submit()

    masks = {mask.assistance: to_shapely(mask.segmentation) for mask in Mask.objects.all()}
    assert masks.keys() == {"edited", "refined", ""}
    assert masks["edited"].contains(Point(ON_SAUCER))
    assert masks["refined"].contains(Point(ON_CUP))


def test_drawing_goes_on_when_the_model_is_killed(model, new_page, live_server):
    ana = outlining(new_page(), live_server.url, COFFEE, "cup", ON_CUP)
    suggestions(ana).first.click(timeout=60_000)
    picked = draft(ana)["outline"]
    model.kill()

    ana.press("i")
    ana.click(ON_RIM)
    ana.sees("The model is not answering")
    assert draft(ana)["outline"] == picked
    check_accessible(ana.page)
    ana.press("Control+z", "Control+z")
    ana.outline(CUP)
    ana.submit()

    assert Mask.objects.get().assistance == ""
    assert saved_shape().symmetric_difference(Polygon(CUP)).area < 0.02 * Polygon(CUP).area
