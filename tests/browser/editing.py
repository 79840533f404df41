"""Scenes for the editor's tests, and a finger and a pen to work them with."""

from annotation.geometry import to_shapely
from annotation.images import add_images, sources_in
from annotation.models import Mask
from annotation.vocabulary import Term, add_vocabulary
from pipeline.projects import create_project
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point, Spot
from pipeline.stages.outlines import Outline
from pipeline.stages.segment import SegmentAnswer
from pipeline.stages.spot import SpotAnswer
from pipeline.tasks import catch_up
from tests.browser.driver import Worker
from tests.pipeline.cast import Person


def outlining(page, origin, photo, name, marked, neighbours=()):
    """A worker asked to outline the object at `marked`, beside masks given as flat rings."""
    project = create_project(f"{name} in {photo.stem}", rules="solo")
    add_vocabulary(project, [Term(name)])
    add_images(project, sources_in([photo]))
    person = Person(project)

    def answer(stage, content):
        person.answers(stage, content)
        catch_up(project)

    points = [Point(*map(float, ring[:2])) for ring in neighbours] + [Point(*marked)]
    answer("spot", SpotAnswer([Spot(project.categories.get().id, points[0])]))
    answer("mark", MarkAnswer(True, points))
    rings = dict(zip(map(repr, points), neighbours, strict=False))
    # Tasks come in any order, so each has a taker of its own.
    for taker in [Person(project) for _ in points]:
        task = taker.task("segment")
        if ring := rings.get(repr(task.view.marked)):
            taker.submit(task, SegmentAnswer(Outline([[ring]])))
        else:
            person = taker
    catch_up(project)
    return Worker(page, person.user, project, origin).start()


def saved_shape():
    return to_shapely(Mask.objects.latest("id").segmentation)


def show_instead(worker, **view):
    """Reload the task with parts of its view replaced."""

    def rewrite(route):
        if route.request.method != "POST":
            return route.fallback()
        response = route.fetch()
        reply = response.json()
        for task in reply["tasks"]:
            if task["view"]["stage"] == "segment":
                task["view"].update(view)
        return route.fulfill(response=response, json=reply)

    worker.page.route("**/api/**", rewrite)
    worker.start()


class Device:
    def __init__(self, worker):
        self.worker = worker
        self.protocol = worker.page.context.new_cdp_session(worker.page)

    def tap(self, *points):
        for point in points:
            self.drag(point)

    def drag(self, *path):
        first, *rest = positions = self.worker.on_screen(*path)
        self.send("down", *first)
        for position in rest:
            self.send("move", *position)
        self.send("up", *positions[-1])


class Finger(Device):
    def send(self, phase, x, y):
        kind = {"down": "touchStart", "move": "touchMove", "up": "touchEnd"}[phase]
        points = [] if phase == "up" else [{"x": x, "y": y}]
        self.protocol.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


class Pointing(Device):
    def __init__(self, worker, kind):
        super().__init__(worker)
        self.kind = kind

    def send(self, phase, x, y):
        kind = {"down": "mousePressed", "move": "mouseMoved", "up": "mouseReleased"}[phase]
        buttons = {"button": "left", "buttons": int(phase != "up"), "clickCount": 1}
        event = {"type": kind, "x": x, "y": y, "pointerType": self.kind}
        self.protocol.send("Input.dispatchMouseEvent", event | buttons)
