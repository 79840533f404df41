"""The demo's images with what is in them, and its vocabulary."""

from dataclasses import dataclass, field
from importlib.resources import files

import msgspec

from annotation.formats.terms import Term
from annotation.images import Source
from annotation.scenes import Region

# By category name, each object as COCO's flat rings.
Objects = dict[str, list[list[list[float]]]]


@dataclass(frozen=True)
class Picture:
    source: Source
    objects: Objects
    # Its amodal scene, nearest first, if that is known.
    regions: list[Region] = field(default_factory=list)


class Photo(msgspec.Struct):
    file: str
    licence: str
    credit: str
    waits_at: str
    objects: Objects
    salient: str | None = None

    @property
    def picture(self) -> Picture:
        shipped = files("skimage") / "data" / self.file
        return Picture(Source(self.file, lambda: shipped.open("rb"), self.licence, self.credit), self.objects)


def photos() -> list[Photo]:
    return msgspec.toml.decode(_read("photos.toml"), type=dict[str, list[Photo]])["photos"]


def vocabulary() -> list[Term]:
    return msgspec.toml.decode(_read("vocabulary.toml"), type=dict[str, list[Term]])["terms"]


def _read(name: str) -> bytes:
    return (files("pipeline.demo") / name).read_bytes()
