"""A salient image, from its boxes to the export."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from annotation.export import export
from annotation.images import add_images, sources_in
from annotation.models import Instance
from pipeline.projects import create_project
from pipeline.tasks import catch_up
from tests.browser.driver import Worker, check_accessible
from tests.browser.test_scene import CUP
from tests.browser.test_work import PHOTOS
from tests.pipeline.cast import Person


def test_an_object_is_boxed_outlined_verified_and_exported(new_page, live_server, tmp_path):
    project = create_project("Coffee", rules="team", workflow="salient")
    add_images(project, sources_in([PHOTOS / "coffee.png"]))
    catch_up(project)
    ana, ben = (Worker(new_page(), Person(project).user, project, live_server.url) for _ in range(2))

    ana.start("box").drag((150, 35), (200, 100), (300, 200))
    ana.drag((150, 100), (160, 90), (170, 80))  # An edge moves it.
    ana.drag((320, 180), (400, 250), (410, 270))  # A corner resizes it.
    ana.drag((480, 300), (500, 320), (560, 380))
    ana.sees("Submit 2 boxes")
    check_accessible(ana.page)
    ana.click((520, 340), button="right")
    expect(ana.page.get_by_role("button", name="Nothing stands out")).to_be_disabled()
    ana.hand_in()
    assert Instance.objects.get().box == pytest.approx([170, 15, 240, 255], abs=1)

    ana.start("segment").sees("Outline the boxed")
    ana.click(*CUP, CUP[-1])
    expect(ana.page.get_by_role("button", name="Finish")).to_be_enabled()
    ana.page.mouse.dblclick(*ana.on_screen(CUP[-1])[0])
    expect(ana.page.get_by_role("button", name="Finish")).to_be_disabled()
    ana.hand_in()
    ben.start("verify").hand_in("y")

    export(project, "saliency", tmp_path / "out", images=False)
    (path,) = (tmp_path / "out").rglob("*.png")
    with Image.open(path) as mask:
        assert (mask.mode, mask.size) == ("L", (600, 400))
        assert mask.getbbox() == pytest.approx((170, 15, 410, 270), abs=2)
        assert (mask.getpixel((290, 140)), mask.getpixel((175, 20))) == (255, 0)
