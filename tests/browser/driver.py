"""Works the worker's page as a person would, with real mouse and key events, in image coordinates."""

import json
from contextlib import contextmanager

from django.conf import settings
from django.test import Client
from playwright.sync_api import expect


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
        return self

    @property
    def stage(self):
        return self.main.get_attribute("data-stage")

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
        """Hand the task in, and wait for whatever comes next."""
        with self.page.expect_response(lambda response: response.request.method == "POST") as reply:
            self.press(key)
        assert reply.value.ok, reply.value.text()
        self.settled()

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
