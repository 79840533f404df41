"""Works the worker's page as a person would, with real mouse and key events, in image coordinates."""

import json
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.test import Client
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/client/node_modules/axe-core/axe.min.js"
END_THE_HOLD = """() => {
    if (!document.querySelector(".saving.hint") || document.querySelector("[data-state=loading]")) return;
    dispatchEvent(new Event("pagehide"));
    dispatchEvent(new Event("online"));
}"""


def check_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((found) => found.violations)")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    faults = [(node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]
    assert not faults, faults
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sign_in(page, user, origin):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": origin}])


class Worker:
    def __init__(self, page, user, project, origin):
        self.page, self.user, self.project = page, user, project
        self.url = f"{origin}/projects/{project.id}/work/"
        self.main = page.locator("main")
        self.viewer = page.locator(".viewer")
        sign_in(page, user, origin)

    def start(self, stage=None):
        self.page.goto(f"{self.url}?stage={stage}" if stage else self.url)
        return self.settled()

    def settled(self):
        expect(self.main).not_to_have_attribute("data-state", "loading")
        expect(self.main).to_have_attribute("data-syncing", "false")
        expect(self.main).not_to_have_attribute("data-state", "loading")
        return self

    @property
    def stage(self):
        return self.main.get_attribute("data-stage")

    @property
    def assignment(self):
        return self.main.get_attribute("data-assignment")

    def gets(self, stage):
        """Wait for a task. Its stage shows before its photo has loaded, and keys work only after."""
        expect(self.main).to_have_attribute("data-stage", stage)
        self.settled()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    # The mouse and the keyboard

    @property
    def camera(self):
        return json.loads(self.viewer.get_attribute("data-camera"))

    def on_screen(self, *points):
        box, camera = self.viewer.bounding_box(), self.camera
        offsets = [(camera["x"] + x * camera["scale"], camera["y"] + y * camera["scale"]) for x, y in points]
        assert all(0 <= x < box["width"] and 0 <= y < box["height"] for x, y in offsets), "Out of view"
        return [(box["x"] + x, box["y"] + y) for x, y in offsets]

    def click(self, *points, button="left"):
        for position in self.on_screen(*points):
            self.page.mouse.click(*position, button=button)

    def hover(self, point):
        self.page.mouse.move(*self.on_screen(point)[0])

    @contextmanager
    def dragging(self, *path, button="left"):
        """The button is still down inside the block."""
        first, *rest = self.on_screen(*path)
        self.page.mouse.move(*first)
        self.page.mouse.down(button=button)
        for position in rest:
            self.page.mouse.move(*position)
        yield
        self.page.mouse.up(button=button)

    def drag(self, *path, button="left"):
        with self.dragging(*path, button=button):
            pass

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def submit(self, key="Control+Enter"):
        """Hand the task in, and wait until it is saved and the next has come."""
        self.press(key)
        self.saved()

    def hand_in(self, key="Control+Enter"):
        """Submit and leave, so that this page takes no task meant for somebody else."""
        self.submit(key)
        self.page.goto("about:blank")

    def saved(self):
        """Cut short the seconds in which an answer can be taken back, and wait for the server."""
        self.page.evaluate(END_THE_HOLD)
        expect(self.page.locator(".saving")).to_contain_class("done")
        self.settled()
        expect(self.page.get_by_text("An answer was not saved")).to_have_count(0)

    # The stages

    def name(self, typed):
        self.page.get_by_role("combobox", name="Name the").or_(
            self.page.get_by_role("combobox", name="What is it")
        ).press_sequentially(typed)
        self.press("Enter")

    def spot(self, point, typed):
        self.click(point)
        self.name(typed)

    def go_on(self):
        """Leave a lesson."""
        expect(self.main).to_have_attribute("data-state", "lesson")
        self.submit("Enter")

    def outline(self, ring):
        self.click(*ring)
        self.press("Enter")
