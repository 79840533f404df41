"""What is really in each photo.

Only simulated workers and the final score look at it; the engine never does.
"""

from dataclasses import dataclass, field
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from annotation import geometry
from annotation.formats import Instances
from annotation.matching import Matches
from annotation.scenes import Region
from pipeline.stages.gold import widest_disc


@dataclass(eq=False)
class TrueObject:
    id: object
    segmentation: geometry.Segmentation
    crowd: bool = False

    @cached_property
    def shape(self) -> BaseGeometry:
        return geometry.to_shapely(self.segmentation)

    @property
    def box(self) -> tuple[float, float, float, float]:
        left, top, right, bottom = self.shape.bounds
        return left, top, right - left, bottom - top


@dataclass
class Scene:
    name: str
    width: int
    height: int
    # By the project's category ids.
    objects: dict[int, list[TrueObject]] = field(default_factory=dict)
    not_exhaustive: set[int] = field(default_factory=set)
    # The amodal truth, nearest first.
    regions: list[Region] = field(default_factory=list)
    _middles: dict[TrueObject, tuple[float, float, float]] = field(default_factory=dict)

    @cached_property
    def frame(self) -> BaseGeometry:
        return shapely.box(0, 0, self.width, self.height)

    def ordinary(self, category_id: int) -> list[TrueObject]:
        return [each for each in self.objects.get(category_id, []) if not each.crowd]

    def middle(self, target: TrueObject, category_id: int) -> tuple[float, float, float]:
        """The centre and radius of the largest disc on the object that is on no other of its category."""
        if target not in self._middles:
            others = [each.shape for each in self.ordinary(category_id) if each is not target]
            self._middles[target] = widest_disc(target.shape.intersection(self.frame), others)
        return self._middles[target]

    def can_be_complete(self, category_id: int) -> bool:
        """A crowd region counts as present and lacking a mask."""
        crowded = any(each.crowd for each in self.objects.get(category_id, []))
        return not crowded and category_id not in self.not_exhaustive


def scenes_from(truth: Instances, matches: Matches) -> dict[int, Scene]:
    """By the project's image ids."""
    images, categories = matches.images, matches.categories
    scenes = {}
    for id, image in images.items():
        not_exhaustive = {
            categories[each] for each in truth.images[id].not_exhaustive_category_ids if each in categories
        }
        scenes[image.id] = Scene(image.name, image.width, image.height, not_exhaustive=not_exhaustive)
    for annotation in truth.annotations:
        if annotation.image_id in images:
            objects = scenes[images[annotation.image_id].id].objects.setdefault(
                categories[annotation.category_id], []
            )
            objects.append(TrueObject(annotation.id, annotation.segmentation, bool(annotation.iscrowd)))
    return scenes
