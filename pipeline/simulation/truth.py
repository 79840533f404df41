"""What is really in each photo.

Only simulated workers and the final score look at it; the engine never does.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.errors import InputError
from annotation.formats import Instances
from annotation.images import Source, sources_in
from annotation.models import Image


@dataclass(eq=False)
class TrueObject:
    id: object
    segmentation: geometry.Segmentation
    crowd: bool = False

    @cached_property
    def shape(self) -> BaseGeometry:
        return geometry.to_shapely(self.segmentation)


@dataclass
class Scene:
    name: str
    width: int
    height: int
    # By the project's category ids.
    objects: dict[int, list[TrueObject]] = field(default_factory=dict)
    not_exhaustive: set[int] = field(default_factory=set)
    _middles: dict[TrueObject, tuple[float, float, float]] = field(default_factory=dict)

    @cached_property
    def frame(self) -> BaseGeometry:
        return shapely.box(0, 0, self.width, self.height)

    def ordinary(self, category_id: int) -> list[TrueObject]:
        return [each for each in self.objects.get(category_id, []) if not each.crowd]

    def middle(self, target: TrueObject, category_id: int) -> tuple[float, float, float]:
        """The centre and radius of the largest disc on the object that is on no other of its category."""
        if target not in self._middles:
            shape = target.shape.intersection(self.frame)
            others = [each.shape for each in self.ordinary(category_id) if each is not target]
            own = shape.difference(shapely.union_all(others))
            widest = max(shapely.get_parts(own if own.area else shape), key=lambda part: part.area)
            radius = shapely.maximum_inscribed_circle(widest, 0.2)
            self._middles[target] = (*radius.coords[0], radius.length)
        return self._middles[target]

    def can_be_complete(self, category_id: int) -> bool:
        """A crowd region counts as present and lacking a mask."""
        crowded = any(each.crowd for each in self.objects.get(category_id, []))
        return not crowded and category_id not in self.not_exhaustive


def photos_of(truth: Instances, folder: Path) -> dict[object, Source]:
    """By the truth's image ids, the photos in the folder that it names."""
    by_file_name = defaultdict(list)
    for source in sources_in([folder]):
        by_file_name[source.name.rpartition("/")[2]].append(source)
    photos: dict[object, Source] = {}
    for image in truth.images.values():
        candidates = by_file_name[image.file_name.rpartition("/")[2]]
        candidates = [each for each in candidates if each.name == image.file_name] or candidates
        if len(candidates) > 1:
            raise InputError(f"{image.file_name} could be {candidates[0].name} or {candidates[1].name}.")
        if candidates:
            photos[image.id] = candidates[0]
    if not photos:
        raise InputError(f"None of the photos that the truth names is in {folder}.")
    return photos


def scenes_from(
    truth: Instances, images: Mapping[object, Image], categories: Mapping[int, int]
) -> dict[int, Scene]:
    """By the project's image ids.

    `images` and `categories` say what the truth's ids stand for in the project.
    """
    scenes = {}
    for record in truth.images.values():
        if image := images.get(record.id):
            if (image.width, image.height) != (record.width, record.height):
                raise InputError(
                    f"{image.name} is {image.width} by {image.height} pixels, "
                    f"but the truth says {record.width} by {record.height}."
                )
            not_exhaustive = {categories[id] for id in record.not_exhaustive_category_ids if id in categories}
            scenes[image.id] = Scene(image.name, image.width, image.height, not_exhaustive=not_exhaustive)
    for annotation in truth.annotations:
        if image := images.get(annotation.image_id):
            objects = scenes[image.id].objects.setdefault(categories[annotation.category_id], [])
            objects.append(TrueObject(annotation.id, annotation.segmentation, bool(annotation.iscrowd)))
    return scenes
