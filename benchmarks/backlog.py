"""A large project whose images are all marked and wait for outlines. Django must be set up first."""

from itertools import count
from random import Random

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Category, Image, Instance, Pair, Replica, Sheet
from benchmarks.shapes import ring_around
from frontend.accounts import create_token
from pipeline.gold import pool
from pipeline.models import Gold, Member, Project, Question
from pipeline.projects import create_project, join
from pipeline.stages.gold import Trusted, TrustedObject
from pipeline.stages.messages import Point

WIDTH, HEIGHT, CATEGORIES = 640, 480, 1203
# Objects sit apart, on a grid, so that no outline is taken for a duplicate of another.
CELL = 120
PLACES = [(CELL * (column + 0.5), CELL * (row + 0.5)) for column in range(5) for row in range(4)]
BATCH = 5000


@transaction.atomic
def backlog(questions: int) -> Project:
    """One open question per object. As in LVIS, an image has about 11 objects in 3 or 4 categories."""
    chance = Random(0)
    project = create_project("backlog", rules="paper", simulated=True)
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
    pool.list_stages(project)


def hire(project: Project, workers: int) -> list[str]:
    """Add workers, and return their tokens."""
    users = [User.objects.create(username=f"worker {number}") for number in range(workers)]
    for user in users:
        join(project, user, Member.Role.WORKER)
    return [create_token(user, "benchmark") for user in users]
