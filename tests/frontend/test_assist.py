"""Click-to-mask through the API, with the real model."""

import io
from functools import partial

import pytest
import shapely
from PIL import Image as Picture
from PIL import ImageDraw

from annotation.geometry import make_shape, to_shapely
from annotation.images import Source, add_images
from annotation.measures import overlap
from benchmarks.harness.services import free_port, wait_until
from pipeline.assist.ahead import encode_ahead, expected_questions
from pipeline.assist.client import status
from pipeline.stages.messages import Point
from pipeline.tasks import catch_up
from tests.pipeline.cast import HEIGHT, LEFT, MIDDLE, RIGHT, WIDTH, Cast, Person, square
from tests.pipeline.gold import add_gold, gold_of

pytestmark = pytest.mark.django_db
SIZE = (2560, 1600)
SPOT = Point(1500, 700)
GOLD_SQUARES = [to_shapely([square(at, 15)]) for at in (LEFT, MIDDLE, RIGHT)]


def outlining(client, cast):
    return outlining_as(client, cast.work("spot", "mark").people[0])


def outlining_as(client, person):
    client.force_login(person.user)
    task = person.task("segment")
    path = f"/api/assignments/{task.assignment}/assist/"
    return task, lambda **body: client.post(path, body, content_type="application/json")


def cast_with_a_small_disc():
    cast = Cast(scenes=())
    picture, data = Picture.new("RGB", SIZE, "darkgreen"), io.BytesIO()
    ImageDraw.Draw(picture).circle((SPOT.x, SPOT.y), 15, "orange")
    picture.save(data, "JPEG", quality=95)
    cast.scenes["disc.jpg"] = {"dog": [SPOT]}
    add_images(cast.project, [Source("disc.jpg", partial(io.BytesIO, data.getvalue()))])
    return cast


def paint_objects(file, folder):
    """The cast's gold photos are blank, which leaves the model nothing to find."""
    path = folder / file["images"][0]["file_name"]
    picture = Picture.new("RGB", (WIDTH, HEIGHT), "darkgreen")
    for record in file["annotations"]:
        ImageDraw.Draw(picture).polygon(record["segmentation"][0], "orange")
    picture.save(path)


def fit(candidate):
    drawn = to_shapely(make_shape(candidate["parts"], *SIZE).segmentation)
    return overlap(drawn, shapely.Point(SPOT.x + 0.5, SPOT.y + 0.5).buffer(15.5))


def test_a_small_object_in_a_large_photo_is_offered_and_refined(client, model, settings):
    task, ask = outlining(client, cast_with_a_small_disc())
    assert task.assist and status() == "ready"
    assert ask().status_code == 202
    encode_ahead()
    wait_until(lambda: ask().status_code == 200, "the photo to be encoded")
    best = max(ask().json()["candidates"], key=fit)
    assert fit(best) > 0.85

    points = [{"x": SPOT.x, "y": SPOT.y, "include": True}, {"x": SPOT.x + 40, "y": SPOT.y, "include": False}]
    [refined] = ask(points=points, previous=best["token"]).json()["candidates"]
    assert fit(refined) > 0.85 and refined["token"] != best["token"]
    assert ask(points=points, previous="forgotten").status_code == 200

    settings.SECRET_KEY = "another server's"
    assert status() == "down"


def test_gold_opens_with_candidates_from_its_marked_point(client, model, tmp_path):
    cast = Cast(training=0, qualifying=1).work("spot", "mark")
    add_gold(cast, tmp_path, count=1, change=lambda file: paint_objects(file, tmp_path))
    catch_up(cast.project)
    task, ask = outlining_as(client, Person(cast.project))
    assert gold_of(task) and task.assist
    wait_until(lambda: ask().status_code == 200, "the photo to be encoded")

    marked = task.view.marked
    [true] = [each for each in GOLD_SQUARES if each.contains(shapely.Point(marked.x, marked.y))]
    offered = [make_shape(each["parts"], WIDTH, HEIGHT) for each in ask().json()["candidates"]]
    assert max(overlap(to_shapely(shape.segmentation), true) for shape in offered) > 0.85


def test_bad_input_and_a_model_that_is_down(client, settings):
    settings.ASSIST_URLS = [f"http://127.0.0.1:{free_port()}"]
    _, ask = outlining(client, Cast())
    assert ask().status_code == 503 and status() == "down"
    assert "outside the image" in ask(points=[{"x": 900, "y": 1, "include": True}]).json()["detail"]
    assert "none of the image" in ask(box=[10, 10, -5, 5]).json()["detail"]
    assert ask(points=[{"x": 1, "y": 1, "include": True}] * 65).status_code == 400


def test_the_papers_rules_keep_the_model_out(client, settings):
    settings.ASSIST_URLS = [f"http://127.0.0.1:{free_port()}"]
    task, ask = outlining(client, Cast("paper"))
    assert not task.assist and ask().status_code == 400
    assert not expected_questions()


def test_leased_questions_are_encoded_before_the_queue(client):
    cast = Cast(scenes=[{"dog": [Point(30, 50), Point(100, 50), Point(170, 50)]}])
    task, _ = outlining(client, cast)
    assert not task.assist
    leased, *queued = expected_questions()
    assert leased.assignments.get().id == task.assignment and len(queued) == 2


def test_every_gold_photo_is_encoded_before_any_gets_a_second_turn(tmp_path):
    cast = Cast().work("spot", "mark")
    add_gold(cast, tmp_path, count=3)
    catch_up(cast.project)
    photos = [each.sheet_id for each in expected_questions() if each.state == "gold"]
    assert len(set(photos[:3])) == 3 < len(photos)
