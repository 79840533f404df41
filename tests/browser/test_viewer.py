"""Looking at a photo with a mouse, a trackpad, fingers and a pen."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from annotation.images import add_images
from tests.annotation.samples import encoded, source
from tests.browser.driver import Worker
from tests.pipeline.cast import LEFT, MIDDLE, Cast


@pytest.fixture
def visit(new_page, live_server):
    def open_task(cast, stage, **options):
        page = new_page(viewport={"width": 1280, "height": 720}, **options)
        worker = Worker(page, cast.people[-1].user, cast.project, live_server.url).start(stage)
        expect(worker.viewer).to_have_attribute("aria-busy", "false")
        return worker

    return open_task


def painted(worker):
    worker.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(worker.viewer).to_have_attribute("aria-busy", "false")


def pixels_at(worker, point, side=2):
    painted(worker)
    [(x, y)] = worker.on_screen(point)
    shot = worker.page.screenshot(clip={"x": x - side / 2, "y": y - side / 2, "width": side, "height": side})
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)


def scroll(worker, dx, dy, times=1):
    for _ in range(times):
        worker.page.mouse.wheel(dx, dy)
    painted(worker)


def test_a_large_photo_comes_small_and_sharpens_down_to_single_pixels(visit):
    cast = Cast(scenes=())
    photo = Image.new("RGB", (6000, 4000), "grey")
    photo.putpixel((3071, 2304), (255, 0, 0))
    add_images(cast.project, [source("large.png", encoded(photo, "PNG"))])
    ana = visit(cast, "spot", device_scale_factor=2)
    first, *_ = ana.page.evaluate(
        "performance.getEntriesByType('resource').map((r) => r.name).filter((n) => n.includes('/image/'))"
    )
    assert first.endswith("?size=2400")
    assert ana.viewer.locator("> canvas").last.evaluate("(c) => c.width / c.clientWidth") == 2

    for _ in range(6):
        ana.hover((3071.5, 2304.5))
        scroll(ana, 0, -500, times=2)
    assert ana.camera["scale"] == 48
    expect(ana.viewer.locator(".backdrop canvas")).to_have_count(2)
    expect(ana.viewer.locator(".backdrop")).to_have_attribute("aria-busy", "false")
    ana.page.mouse.move(0, 0)
    ana.page.wait_for_function(
        "() => document.querySelector('.backdrop').lastChild.style.imageRendering === 'pixelated'"
    )
    around = pixels_at(ana, (3071.5, 2304.5), side=60)
    assert (around[16:-16, 16:-16] == (255, 0, 0)).all()
    assert (around[:8] == 128).all() and (around[:, -8:] == 128).all()

    url = ana.url.split("/projects/")[0] + "/api/" + first.split("/api/")[1].split("?")[0]
    for query in ("size=7", "crop=1,2,3", "crop=0,0,6001,1", "crop=0,0,0,0", "crop=-1,0,5,5"):
        assert ana.page.request.get(f"{url}?{query}").status == 400


def test_trackpad_and_view_settings(visit):
    cast = Cast("solo", scenes=({"dog": [LEFT, MIDDLE]},)).work("spot", "mark")
    task = cast.people[-1].task("segment")
    cast.people[-1].submit(task, cast.right_answer(task))
    cast.work("verify")
    ana = visit(cast, "segment")
    inside, bare = (task.view.marked.x + 4, task.view.marked.y + 4), (150, 20)
    ana.press("f")

    fitted = ana.camera
    ana.hover(bare)
    [before] = ana.on_screen(bare)
    ana.page.keyboard.down("Control")
    scroll(ana, 0, -4, times=3)
    ana.page.keyboard.up("Control")
    pinched = ana.camera
    assert pinched["scale"] == pytest.approx(fitted["scale"] * np.exp(0.12))
    assert ana.on_screen(bare)[0] == pytest.approx(before, abs=1)
    scroll(ana, -30, 8)
    view = ana.camera
    assert view == pytest.approx(pinched | {"x": pinched["x"] + 30, "y": pinched["y"] - 8})

    ana.page.mouse.move(0, 0)
    tinted = pixels_at(ana, inside).mean()
    ana.press("h")
    assert pixels_at(ana, inside).max() == 0 < tinted and ana.camera == view
    ana.press("h", "v")
    ana.page.get_by_label("Mask opacity").press("End")
    assert pixels_at(ana, inside).mean() == pytest.approx(3 * tinted, abs=3)
    ana.page.get_by_label("Contrast").press("Home")
    ana.click(bare)
    expect(ana.page.get_by_label("Contrast")).to_be_hidden()
    expect(ana.page.get_by_role("button", name="Undo")).to_be_disabled()

    ana.start("segment").press("f")
    ana.page.mouse.move(0, 0)
    assert pixels_at(ana, bare).mean() == pytest.approx(0.3 * 255, abs=2)
    ana.press("v")
    ana.page.get_by_role("button", name="Reset").click()
    ana.press("Escape")
    assert pixels_at(ana, bare).max() == 0


def test_two_fingers_move_the_photo_and_a_palm_does_nothing(visit):
    ana = visit(Cast("solo").work("spot", "mark"), "segment", has_touch=True)
    ana.press("f")
    devtools = ana.page.context.new_cdp_session(ana.page)
    undo = ana.page.get_by_role("button", name="Undo")

    def touch(kind, *positions):
        points = [{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(positions)]
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        painted(ana)

    def pen(kind, position):
        event = {"x": position[0], "y": position[1], "button": "left", "clickCount": 1, "pointerType": "pen"}
        devtools.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", **event})

    # The first finger has begun to trace when the second lands.
    fitted, (start, left, right) = ana.camera, ana.on_screen((70, 30), (90, 50), (110, 50))
    touch("Start", start)
    touch("Move", left)
    touch("Start", left, right)
    spread = ana.on_screen((85, 60), (125, 60))
    touch("Move", *spread)
    touch("End")
    assert ana.camera["scale"] == pytest.approx(2 * fitted["scale"], rel=0.01)
    assert ana.on_screen((90, 50))[0] == pytest.approx(spread[0], abs=2)
    expect(undo).to_be_disabled()

    ana.page.touchscreen.tap(*start)
    expect(undo).to_be_enabled()
    ana.press("Control+z")

    view = ana.camera
    pen("Pressed", left)
    touch("Start", start, right)
    touch("Move", *spread)
    pen("Released", left)
    touch("End")
    ana.page.touchscreen.tap(*start)
    assert ana.camera == view
    expect(undo).to_be_enabled()
    ana.press("Control+z")
    expect(undo).to_be_disabled()
