"""Making the demo's projects, and working each part of the way through."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotation.images import add_images
from annotation.vocabulary import add_vocabulary
from pipeline.agreement import measure, repeat
from pipeline.demo.colleague import PhotoScene
from pipeline.demo.crowd import Crowd
from pipeline.demo.pictures import Picture, photos, vocabulary
from pipeline.demo.still_life import HUDDLED, still_life
from pipeline.engine.starting import start
from pipeline.models import Member, Project, Rate
from pipeline.projects import create_project, join
from pipeline.simulation.truth import Scene, TrueObject
from pipeline.stages.box import SALIENT

STILL_LIFES, FINISHED = 24, 5
# In the amodal and salient projects.
FEWER_STILL_LIFES, FEWER_FINISHED = 12, 3
# In millionths of a dollar.
HOURLY_PAY = 15_000_000


@transaction.atomic
def open_demo(lead: User, worker: User) -> list[Crowd]:
    """Returns each project's crowd, not yet at work."""
    still_lifes = [still_life(number) for number in range(1, STILL_LIFES + 1)]
    # The newest project is listed first.
    crowds = [_salient(still_lifes[:FEWER_STILL_LIFES]), _amodal(), _instances(still_lifes)]
    for crowd in crowds:
        join(crowd.project, lead, Member.Role.LEAD)
        join(crowd.project, worker, Member.Role.WORKER)
        while crowd.top_up():
            pass
    return crowds


def _instances(still_lifes: list[Picture]) -> Crowd:
    project = create_project("Demo: instance masks", simulated=True)
    add_vocabulary(project, vocabulary())
    real = photos()
    crowd = _begin(project, [photo.picture for photo in real], still_lifes)
    finished = Q(sheet__in=list(crowd.spare_sheets()[:FINISHED]))
    crowd.settle(finished)
    for photo in real:
        crowd.bring([project.sheets.get(image__name=photo.file)], photo.waits_at)
    # By now absent categories have been drawn for the finished images too.
    crowd.settle(finished)
    return crowd


def _amodal() -> Crowd:
    project = create_project("Demo: amodal scenes", workflow="amodal", simulated=True)
    huddled = [still_life(number, HUDDLED) for number in range(1, FEWER_STILL_LIFES + 1)]
    crowd = _begin(project, [], [replace(picture, objects={}) for picture in huddled])
    repeat(project, FEWER_FINISHED, 1)
    crowd.settle(Q(sheet__run__isnull=False))
    measure(project)
    return crowd


def _salient(still_lifes: list[Picture]) -> Crowd:
    project = create_project("Demo: salient objects", workflow="salient", simulated=True)
    real = [
        replace(photo.picture, objects={SALIENT.name: photo.objects[photo.salient]})
        for photo in photos()
        if photo.salient
    ]
    generated = [
        replace(picture, objects={SALIENT.name: [each for same in picture.objects.values() for each in same]})
        for picture in still_lifes
    ]
    crowd = _begin(project, real, generated)
    crowd.settle(Q(sheet__in=list(crowd.spare_sheets()[:FEWER_FINISHED])))
    crowd.bring([project.sheets.earliest("id")], "segment")
    return crowd


def _begin(project: Project, real: list[Picture], generated: list[Picture]) -> Crowd:
    Rate.objects.create(project=project, per_hour=HOURLY_PAY)
    # The oldest images are handed out first, so the real photos go in first.
    scenes = _add(project, real, PhotoScene) | _add(project, generated, Scene)
    start(project, list(project.sheets.order_by("id")))
    return Crowd(project, scenes)


def _add(project: Project, pictures: list[Picture], kind: type[Scene]) -> dict[int, Scene]:
    add_images(project, [picture.source for picture in pictures])
    categories = dict(project.categories.values_list("name", "id"))
    scenes = {}
    for picture in pictures:
        image = project.images.get(name=picture.source.name)
        objects = {
            categories[name]: [TrueObject((name, index), rings) for index, rings in enumerate(outlines)]
            for name, outlines in picture.objects.items()
        }
        scenes[image.id] = kind(image.name, image.width, image.height, objects, regions=picture.regions)
    return scenes
