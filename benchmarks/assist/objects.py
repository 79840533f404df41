"""COCO objects as outlining tasks that one simulated worker holds. Django must be set up first."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID

import numpy as np
from django.contrib.auth.models import User
from numpy.typing import NDArray
from PIL import Image as Picture

from annotation.geometry import Ring
from annotation.geometry.raster import pixels_of
from annotation.images import Source, add_images
from annotation.models import Category, Instance, Pair
from benchmarks.assist.clicks import deepest
from pipeline.engine.claiming import lease
from pipeline.models import Assignment, Member, Question
from pipeline.projects import create_project, join

PER_IMAGE = 8
SMALL_AREA = 32**2
TILE, TILES = 640, 4


@dataclass(frozen=True)
class Scene:
    photo: bytes
    size: tuple[int, int]
    objects: list[list[Ring]]

    def pixels(self, rings: list[Ring]) -> NDArray[np.bool_]:
        return np.ascontiguousarray(pixels_of(rings, *self.size), bool)


@dataclass(frozen=True)
class Target:
    assignment: UUID
    scene: Scene
    rings: list[Ring]


class Coco:
    def __init__(self, folder: Path, seed: int) -> None:
        content = json.loads((folder / "instances.json").read_bytes())
        self.folder, self.random = folder, Random(seed)
        self.objects: dict[int, list[Any]] = defaultdict(list)
        for each in content["annotations"]:
            if not each["iscrowd"]:
                self.objects[each["image_id"]].append(each)
        self.images = [image for image in content["images"] if self.objects[image["id"]]]
        self.random.shuffle(self.images)
        self.objects_per_image = sum(map(len, self.objects.values())) / len(self.images)

    def scenes(self, count: int) -> list[Scene]:
        """Photos as they are, with a few objects of any size from each."""
        scenes = []
        for image in self.images:
            objects = self.objects[image["id"]]
            if chosen := self.random.sample(objects, min(PER_IMAGE, len(objects), count)):
                photo, size = self._path(image).read_bytes(), (image["width"], image["height"])
                scenes.append(Scene(photo, size, [each["segmentation"] for each in chosen]))
                count -= len(chosen)
        return scenes

    def mosaic(self, count: int) -> Scene:
        """Sixteen photos side by side, unscaled, so that their small objects stay as small."""
        canvas, small = Picture.new("RGB", (TILE * TILES,) * 2, "grey"), []
        images = [i for i in self.images if any(each["area"] < SMALL_AREA for each in self.objects[i["id"]])]
        for place, image in enumerate(images[: TILES**2]):
            x, y = place % TILES * TILE, place // TILES * TILE
            canvas.paste(Picture.open(self._path(image)), (x, y))
            small += [
                [np.add(np.reshape(ring, (-1, 2)), (x, y)).ravel().tolist() for ring in each["segmentation"]]
                for each in self.objects[image["id"]]
                if each["area"] < SMALL_AREA
            ]
        photo = io.BytesIO()
        canvas.save(photo, "JPEG", quality=95)
        return Scene(photo.getvalue(), canvas.size, self.random.sample(small, min(count, len(small))))

    def _path(self, image: dict[str, Any]) -> Path:
        return self.folder / "images" / str(image["file_name"])


def leased_to(user: User, name: str, scenes: Sequence[Scene]) -> list[Target]:
    """The server learns one marked point for each object, and nothing of its size."""
    project = create_project(name, rules="team", simulated=True)
    add_images(project, [Source(f"{n}.jpg", partial(io.BytesIO, s.photo)) for n, s in enumerate(scenes)])
    category = Category.objects.create(dataset=project, number=1, name="object")
    member, targets = join(project, user, Member.Role.WORKER), []
    # The newest lease is encoded first.
    for number, scene in reversed(list(enumerate(scenes))):
        sheet = project.sheets.get(image__name=f"{number}.jpg")
        pair = Pair.objects.create(sheet=sheet, category=category, status=Pair.Status.CONFIRMED, x=0, y=0)
        for rings in scene.objects:
            x, y = deepest(scene.pixels(rings))
            instance = Instance.objects.create(pair=pair, x=x, y=y)
            about = {"sheet": sheet, "category": category, "pair": pair, "instance": instance}
            question = Question.objects.create(
                project=project, stage="segment", key=f"{instance.pk}:1", **about
            )
            [assignment] = Assignment.objects.bulk_create(
                lease(member, [(question, Assignment.Purpose.WORK)])
            )
            targets.append(Target(assignment.id, scene, rings))
    return targets[::-1]
