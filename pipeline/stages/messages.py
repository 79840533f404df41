"""The values that stages' views and answers are made of."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from annotation.errors import InputError
from annotation.models import Image

CategoryId = Annotated[int, Meta(ge=1, le=2**53)]
# x, y, width, height
Box = tuple[float, float, float, float]
Help = Literal["picked", "refined", "edited"]
Assistance = Annotated[
    Help | None,
    Meta(
        description="Null if drawn by hand. Otherwise a model's outline: as it was offered, "
        "refined by clicks or a box, or then edited by hand."
    ),
]


class Message(Struct, tag_field="stage", forbid_unknown_fields=True):
    """A stage's view or answer, tagged with the stage's name."""

    @property
    def stage(self) -> str:
        return str(self.__struct_config__.tag)


class Point(Struct, frozen=True, forbid_unknown_fields=True):
    x: float
    y: float

    def __post_init__(self) -> None:
        # One precision for all, so that a point can be named by its value, and gold's look like people's.
        force_setattr(self, "x", round(float(self.x), 2))
        force_setattr(self, "y", round(float(self.y), 2))


class Spot(Struct, forbid_unknown_fields=True):
    category: CategoryId
    at: Point


def check_inside(points: Sequence[Point], image: Image) -> None:
    for point in points:
        if not (0 <= point.x <= image.width and 0 <= point.y <= image.height):
            raise InputError(
                f"The point ({point.x:g}, {point.y:g}) is outside the image, "
                f"which is {image.width} by {image.height} pixels."
            )
