"""Projects of generated photos that wait for outlines. Django must be set up first."""

import io
import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from PIL import Image as Picture

from annotation.geometry import make_shape
from annotation.images import Source, add_images
from annotation.models import Category, Instance, Mask, Pair, Sheet
from pipeline.models import Member, Question
from pipeline.projects import create_project, join

VERTICES = 100


@dataclass(frozen=True)
class Scene:
    path: str
    cookie: tuple[str, str]


def photo(size: tuple[int, int], seed: int) -> bytes:
    """Noise at several scales, which compresses about as a photo does."""
    chance = np.random.default_rng(seed)
    picture = Picture.new("RGB", size, "grey")
    for grain, weight in ((128, 1), (16, 0.3), (3, 0.1)):
        noise = chance.integers(0, 256, (size[1] // grain, size[0] // grain, 3), dtype=np.uint8)
        picture = Picture.blend(picture, Picture.fromarray(noise).resize(size), weight)
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=92)
    return out.getvalue()


def scene(name: str, size: tuple[int, int], *, photos: int = 1, polygons: int = 0) -> Scene:
    """Each photo has one object to outline, in its middle. The polygons are in view when it opens."""
    project = create_project(name, rules="team", simulated=True)
    sources = [Source(f"{n}.jpg", partial(io.BytesIO, photo(size, n))) for n in range(photos)]
    add_images(project, sources)
    category = Category.objects.create(dataset=project, number=1, name="pebble", definition="A small stone.")
    project.sheets.update(status=Sheet.Status.OUTLINING, searched_through=1)
    x, y = size[0] / 2, size[1] / 2
    for sheet in project.sheets:
        pair = Pair.objects.create(sheet=sheet, category=category, status=Pair.Status.CONFIRMED, x=x, y=y)
        instance = Instance.objects.create(pair=pair, x=x, y=y)
        Question.objects.create(
            project=project,
            stage="segment",
            key=f"{instance.pk}:1",
            sheet=sheet,
            category=category,
            pair=pair,
            instance=instance,
        )
        _crowd(pair, size, polygons)
    user = User.objects.create(username=name)
    join(project, user, Member.Role.WORKER)
    client = Client()
    client.force_login(user)
    cookie = client.cookies[settings.SESSION_COOKIE_NAME]
    return Scene(reverse("work", args=[project.pk]) + "?stage=segment", (cookie.key, cookie.value))


def _crowd(pair: Pair, size: tuple[int, int], polygons: int) -> None:
    across = math.ceil(math.sqrt(polygons))
    side = 0.68 * min(size)
    instances, masks = [], []
    for n in range(polygons):
        x = (size[0] - side) / 2 + (n % across + 0.5) * side / across
        y = (size[1] - side) / 2 + (n // across + 0.5) * side / across
        angles = np.linspace(0, math.tau, VERTICES, endpoint=False)
        radii = side / across * (0.42 + 0.06 * np.sin(7 * angles + n))
        ring = np.column_stack([x + radii * np.cos(angles), y + radii * np.sin(angles)]).round(2)
        shape = make_shape([[ring.ravel().tolist()]], *size)
        instances.append(Instance(pair=pair, x=x, y=y, status=Instance.Status.OUTLINED))
        masks.append(
            Mask(
                instance=instances[-1],
                status=Mask.Status.ACCEPTED,
                segmentation=shape.segmentation,
                area=shape.area,
                bbox=list(shape.bbox),
            )
        )
    Instance.objects.bulk_create(instances)
    Mask.objects.bulk_create(masks)
