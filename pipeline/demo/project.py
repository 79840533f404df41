"""Making the demo's project, and working it part of the way through."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotation.images import add_images
from annotation.vocabulary import add_vocabulary
from pipeline.demo.colleague import PhotoScene
from pipeline.demo.crowd import Crowd
from pipeline.demo.pictures import Picture, photos, vocabulary
from pipeline.demo.still_life import still_life
from pipeline.engine.starting import start
from pipeline.models import Member, Project
from pipeline.projects import create_project, join
from pipeline.simulation.truth import Scene, TrueObject

STILL_LIFES = 24
FINISHED = 5


@transaction.atomic
def open_demo(lead: User, worker: User) -> Crowd:
    """Returns the project's crowd, not yet at work."""
    project = create_project("Demo", simulated=True)
    join(project, lead, Member.Role.LEAD)
    join(project, worker, Member.Role.WORKER)
    add_vocabulary(project, vocabulary())
    # The oldest images are handed out first, so the real photos go in first.
    real = photos()
    scenes = _add(project, [photo.picture for photo in real], PhotoScene)
    scenes |= _add(project, [still_life(number) for number in range(1, STILL_LIFES + 1)], Scene)
    start(project, list(project.sheets.order_by("id")))

    crowd = Crowd(project, scenes)
    finished = Q(sheet__in=list(crowd.spare_sheets()[:FINISHED]))
    crowd.settle(finished)
    for photo in real:
        crowd.bring([project.sheets.get(image__name=photo.file)], photo.waits_at)
    # By now absent categories have been drawn for the finished images too.
    crowd.settle(finished)
    while crowd.top_up():
        pass
    return crowd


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
        scenes[image.id] = kind(image.name, image.width, image.height, objects)
    return scenes
