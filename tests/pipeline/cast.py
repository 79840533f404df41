"""A small project and its people, driven through the same exchange as real workers."""

import io
from functools import partial
from itertools import count

import msgspec
from django.contrib.auth.models import User
from PIL import Image as Picture

from annotation.formats import Term
from annotation.images import Source, add_images
from annotation.models import Instance, Mask, Negative, Pair
from annotation.vocabulary import add_vocabulary
from pipeline.audit import audit
from pipeline.engine.exchange import exchange
from pipeline.engine.messages import Flag, Submission, WorkRequest
from pipeline.models import Assignment, Gold, Member
from pipeline.projects import configure, create_project, join
from pipeline.stages import STAGES
from pipeline.stages.box import BoxAnswer
from pipeline.stages.drawn import SceneAnswer, SceneRegion
from pipeline.stages.look import LookAnswer
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point, Spot
from pipeline.stages.negative import NegativeAnswer
from pipeline.stages.order import OrderAnswer
from pipeline.stages.outlines import Outline
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.review import ReviewAnswer
from pipeline.stages.segment import SegmentAnswer
from pipeline.stages.spot import SpotAnswer
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up

WIDTH, HEIGHT = 200, 100
LEFT, MIDDLE, RIGHT = Point(30, 50), Point(100, 50), Point(170, 50)
APPROVE, REJECT = VerifyAnswer(True), VerifyAnswer(False, ["spill"])
serial = count(1)


def square(at, half=10):
    x, y = at.x, at.y
    return [x - half, y - half, x + half, y - half, x + half, y + half, x - half, y + half]


def outline(at, half=10, **options):
    return SegmentAnswer(Outline([[square(at, half)]], **options))


def box(at, half=10):
    return (at.x - half, at.y - half, 2 * half, 2 * half)


def region(name, at, half=25, **options):
    return SceneRegion(name, False, [[square(at, half)]], **options)


def stage_of(task):
    return task.view.stage


class Person:
    def __init__(self, project):
        self.project = project
        self.user = User.objects.create(username=f"worker-{next(serial)}")
        self.member = join(project, self.user, Member.Role.WORKER)

    def send(self, **request):
        return exchange(self.project.pk, self.user.pk, WorkRequest(**request))

    def task(self, stage=None):
        return next(iter(self.send(stage=stage).tasks), None)

    def idle(self):
        return self.send().idle.reason

    def submit(self, task, answer):
        return self.send(answers=[Submission(task.assignment, answer)], want=0)

    def answers(self, stage, answer):
        task = self.task(stage)
        assert task, f"nothing to do at {stage}"
        self.submit(task, answer)
        return task

    def flags(self, task, reason="The photo is blank"):
        return self.send(flags=[Flag(task.assignment, reason)], want=0)


class Cast:
    """`scenes` says what each image holds, in order, as {category name: [points]}."""

    def __init__(self, rules="team", people=None, scenes=({"dog": [LEFT]},), workflow="lvis", **thresholds):
        self.project = create_project(f"project-{next(serial)}", rules=rules, workflow=workflow)
        configure(self.project, thresholds=thresholds)
        self.add_categories(*["dog", "cat", "puppy"] * (workflow == "lvis"))
        self.scenes = {}
        self.add_images(*scenes)
        self.people = [Person(self.project) for _ in range(people or self.project.rules.smallest_crew)]

    def add_categories(self, *names):
        add_vocabulary(self.project, [Term(name, definition=f"a {name}") for name in names])
        self.ids = dict(self.project.categories.values_list("name", "id"))

    def add_images(self, *scenes):
        sources = []
        for scene in scenes:
            number = len(self.scenes)
            data = io.BytesIO()
            Picture.new("RGB", (WIDTH, HEIGHT), (number % 256, number // 256, 0)).save(data, "PNG")
            self.scenes[f"{number}.png"] = scene
            sources.append(Source(f"{number}.png", partial(io.BytesIO, data.getvalue())))
        add_images(self.project, sources)

    def category(self, name):
        return self.project.categories.get(name=name)

    def spots(self, **points):
        return SpotAnswer([Spot(self.ids[name], at) for name, at in points.items()])

    def scene_of(self, task):
        return self.scenes[self.project.questions.get(assignments=task.assignment).sheet.image.name]

    def right_answer(self, task):
        if gold := Gold.objects.filter(question__assignments=task.assignment).first():
            return msgspec.convert(gold.solution, STAGES[gold.stage].answer_type)
        scene = self.scene_of(task)
        points = scene.get(task.category.name, []) if task.category else []
        match stage_of(task):
            case "spot":
                return self.spots(**{name: at[0] for name, at in scene.items() if name in self.ids})
            case "mark":
                if task.view.so_far is None or not points:
                    return MarkAnswer(bool(points), points)
                so_far = task.view.so_far
                return MarkAnswer(
                    True, [p for p in points if p not in so_far], [p for p in so_far if p not in points]
                )
            case "segment":
                return outline(task.view.marked)
            case "verify":
                return APPROVE
            case "recall":
                return RecallAnswer(len(task.view.masks) >= len(points))
            case "negative":
                return NegativeAnswer(bool(points), next(iter(points), None))
            case "box":
                return BoxAnswer([box(at) for each in scene.values() for at in each])
            case "scene":
                whole = [region(name, at, 25) for name, each in scene.items() for at in each]
                return SceneAnswer(task.view.regions or whole)
            case "review":
                return ReviewAnswer(True)
            case "order":
                names = list(scene)
                return OrderAnswer(
                    "first"
                    if names.index(task.view.first.name) < names.index(task.view.second.name)
                    else "second"
                )
            case "look":
                return LookAnswer([])

    def work(self, *stages):
        """Everybody answers rightly until nothing is left, at these stages or at any."""
        busy = True
        while busy or Assignment.objects.filter(member__project=self.project, to_tally=True).exists():
            catch_up(self.project)
            busy = False
            for stage in stages or [None]:
                for person in self.people:
                    if task := person.task(stage):
                        person.submit(task, self.right_answer(task))
                        busy = True
        return self

    def others(self, *people):
        return [person for person in self.people if person not in people]

    def pairs(self, category=None):
        pairs = Pair.objects.filter(sheet__replica=self.project.replica).order_by("sheet", "id")
        return pairs.filter(category__name=category) if category else pairs

    def pair(self, category="dog"):
        return self.pairs(category).get()

    def instances(self):
        return Instance.objects.filter(pair__in=self.pairs()).order_by("id")

    def masks(self, status="accepted"):
        return Mask.objects.filter(instance__in=self.instances(), status=status).order_by("id")

    def negatives(self):
        negatives = Negative.objects.filter(sheet__replica=self.project.replica)
        return set(negatives.values_list("sheet__image__name", "category__name"))

    def question(self, stage):
        return self.project.questions.filter(stage=stage).latest("id")

    def expire_leases(self):
        for member in self.project.members.all():
            member.assignments.update(expires_at=self.project.created_at)
        catch_up(self.project)

    def check(self):
        assert not (problems := audit(self.project)), problems
