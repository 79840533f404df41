"""A large project whose images are all marked and wait for outlines. Django must be set up first."""

from itertools import count
from random import Random

from django.contrib.auth.models import User
from django.db import transaction

from annotation.geometry import make_shape
from annotation.models import Category, Image, Instance, Mask, Pair, Replica, Sheet
from benchmarks.harness.shapes import ring_around
from frontend.people.accounts import create_token
from pipeline.database import sql
from pipeline.engine.settling import post
from pipeline.gold import pool
from pipeline.models import Gold, Member, Project, Question
from pipeline.projects import create_project, join
from pipeline.stages.gold import Trusted, TrustedObject
from pipeline.stages.messages import Point
from pipeline.stages.pairs import verify_question

WIDTH, HEIGHT, CATEGORIES = 640, 480, 1203
# Objects sit apart, on a grid, so that no outline is taken for a duplicate of another.
CELL = 120
PLACES = [(CELL * (column + 0.5), CELL * (row + 0.5)) for column in range(5) for row in range(4)]
BATCH = 5000


@transaction.atomic
def backlog(questions: int, name: str = "backlog") -> Project:
    """One open question per object. As in LVIS, an image has about 11 objects in 3 or 4 categories."""
    chance = Random(0)
    project = create_project(name, rules="paper", simulated=True)
    replica, _ = Replica.objects.get_or_create(dataset=project, exported=True, defaults={"name": "main"})
    categories = Category.objects.bulk_create(
        Category(dataset=project, number=number, name=f"category {number}", definition="A kind of thing.")
        for number in range(1, CATEGORIES + 1)
    )
    images, sheets, pairs = [], [], []
    instances: list[Instance] = []
    for number in count():
        places = chance.sample(PLACES, min(chance.randint(7, 15), questions - len(instances)))
        if not places:
            break
        image = Image(dataset=project, name=f"{number}.jpg", width=WIDTH, height=HEIGHT)
        sheet = Sheet(
            replica=replica,
            image=image,
            status=Sheet.Status.OUTLINING,
            searched_through=CATEGORIES,
            shuffle=chance.random(),
        )
        found = [
            Pair(sheet=sheet, category=category, status=Pair.Status.CONFIRMED, x=x, y=y)
            for category, (x, y) in zip(chance.sample(categories, chance.randint(3, 4)), places, strict=False)
        ]
        images.append(image)
        sheets.append(sheet)
        pairs += found
        instances += [Instance(pair=found[n % len(found)], x=x, y=y) for n, (x, y) in enumerate(places)]
    Image.objects.bulk_create(images, BATCH)
    Sheet.objects.bulk_create(sheets, BATCH)
    Pair.objects.bulk_create(pairs, BATCH)
    Instance.objects.bulk_create(instances, BATCH)
    Question.objects.bulk_create((_segment_question(project, instance) for instance in instances), BATCH)
    return project


def _segment_question(project: Project, instance: Instance) -> Question:
    pair = instance.pair
    return Question(
        project=project,
        stage="segment",
        key=f"{instance.pk}:1",
        sheet_id=pair.sheet_id,
        category_id=pair.category_id,
        pair_id=pair.pk,
        instance_id=instance.pk,
    )


@transaction.atomic
def outline_all(project: Project) -> None:
    """Give every object a mask that waits for verification, in place of its open question."""
    shapes = {place: make_shape([[ring_around(*place)]], WIDTH, HEIGHT) for place in PLACES}
    instances = list(
        Instance.objects.filter(pair__sheet__replica=project.replica).select_related("pair").order_by("id")
    )
    masks = [
        Mask(instance_id=each.id, segmentation=shape.segmentation, area=shape.area, bbox=shape.bbox)
        for each in instances
        for shape in [shapes[each.x, each.y]]
    ]
    sql.save(masks)
    project.questions.update(state=Question.State.WITHDRAWN)
    post(
        project, [verify_question(each.pair, mask, None) for each, mask in zip(instances, masks, strict=True)]
    )


class _Centred(Trusted):
    """Gold that the load driver, which draws one shape around any point, gets right."""

    def point_on(self, target: TrustedObject, random: Random) -> Point:
        return Point(*target.shape.centroid.coords[0])


def add_gold(project: Project, images: int = 40) -> None:
    category = project.categories.earliest("number")
    for number in range(images):
        image = Image.objects.create(dataset=project, name=f"gold {number}.jpg", width=WIDTH, height=HEIGHT)
        objects = [TrustedObject(category.id, [ring_around(x, y)]) for x, y in PLACES[::3]]
        pool.add(project, image, _Centred(WIDTH, HEIGHT, objects), Gold.Source.FILE)
    project.gold.filter(stage="segment", key__easy=True).update(state=Gold.State.RETIRED)
    project.gold.filter(stage="verify", key__easy=False).update(state=Gold.State.RETIRED)
    pool.list_stages(project)


def hire(project: Project, workers: int) -> list[str]:
    """Add workers, and return their tokens."""
    users = [User.objects.create(username=f"{project.name} worker {number}") for number in range(workers)]
    for user in users:
        join(project, user, Member.Role.WORKER)
    return [create_token(user, "benchmark") for user in users]
