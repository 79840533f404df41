"""What a worker asks of the model, and what the web server passes on to its process."""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

from pipeline.stages.messages import Box

MOST_CLICKS = 64
Status = Literal["not_installed", "off", "loading", "ready", "down"]


class Click(Struct, forbid_unknown_fields=True):
    x: float
    y: float
    include: bool


class AssistRequest(Struct, forbid_unknown_fields=True):
    """In pixels of the upright photo. With no points and no box, it asks about the task's marked object."""

    points: Annotated[list[Click], Meta(max_length=MOST_CLICKS, description="Every click so far")] = []
    box: Box | None = None
    previous: (
        Annotated[str, Meta(max_length=64, description="The token of the candidate being refined")] | None
    ) = None


class Candidate(Struct):
    parts: list[list[list[float]]]
    token: str


class AssistReply(Struct):
    """Best first. There are none if the model sees nothing there."""

    candidates: list[Candidate]


class Photo(Struct, frozen=True):
    file: str
    width: int
    height: int


class Prompt(Struct):
    photo: Photo
    request: AssistRequest


class Inquiry(Struct):
    prompt: Prompt
    assignment: UUID
    project: int
    member: int
    gold: bool


class NotYetError(Exception):
    """The photo is being encoded."""


class ModelDownError(Exception):
    pass
