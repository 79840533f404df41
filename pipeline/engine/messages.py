"""What a worker sends and gets back."""

import operator
from datetime import datetime
from functools import reduce
from typing import TYPE_CHECKING, Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

from annotation.models import Category
from pipeline.stages import STAGES
from pipeline.stages.masks import ShownMask
from pipeline.stages.messages import Message

MOST_TASKS = 48
MOST_COUNTED = 100

if TYPE_CHECKING:
    AnyAnswer = Message
    AnyView = Message
    StageName = str
else:
    AnyAnswer = reduce(operator.or_, (stage.answer_type for stage in STAGES.values()))
    AnyView = reduce(operator.or_, (stage.view_type for stage in STAGES.values()))
    StageName = Literal[tuple(STAGES)]


class Submission(Struct, forbid_unknown_fields=True):
    assignment: UUID
    answer: AnyAnswer
    seconds: Annotated[float, Meta(ge=0, description="Active time spent on the task")] = 0


class Flag(Struct, forbid_unknown_fields=True):
    assignment: UUID
    reason: Annotated[str, Meta(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]


class WorkRequest(Struct, forbid_unknown_fields=True):
    """Hand in any finished tasks and get the next ones.

    All of it is saved or none, and it is safe to resend.
    """

    answers: Annotated[list[Submission], Meta(max_length=MOST_TASKS)] = []
    skips: Annotated[list[UUID], Meta(max_length=MOST_TASKS)] = []
    flags: Annotated[list[Flag], Meta(max_length=MOST_TASKS)] = []
    renew: Annotated[list[UUID], Meta(max_length=MOST_TASKS, description="Leases to extend")] = []
    give_back: Annotated[
        list[UUID], Meta(max_length=MOST_TASKS, description="Tasks fetched ahead and not opened")
    ] = []
    want: Annotated[
        int, Meta(ge=0, le=MOST_TASKS, description="How many tasks to return, those already held included")
    ] = 1
    stage: Annotated[StageName | None, Meta(description="Give tasks of this stage only")] = None
    gallery: Annotated[
        bool, Meta(description="At stages 4 and 6 give new tasks of one category, and elsewhere at most 2")
    ] = False
    making_gold: Annotated[bool, Meta(description="For a lead: work on the images set aside for gold")] = (
        False
    )


class TaskImage(Struct):
    url: str
    width: int
    height: int


class TaskCategory(Struct):
    id: int
    name: str
    synonyms: list[str]
    definition: str
    notes: str

    @classmethod
    def of(cls, category: Category) -> "TaskCategory":
        return cls(category.id, category.name, category.synonyms, category.definition, category.notes)


class Task(Struct):
    assignment: UUID
    expires_at: datetime
    image: TaskImage
    category: TaskCategory | None
    smallest_object: int
    view: AnyView
    training: Annotated[bool, Meta(description="A practice task. The reply to its answer has a lesson.")]
    assist: Annotated[bool, Meta(description="Whether a model offers masks for this task.")]


class Lesson(Struct):
    """The right answer to a practice task."""

    assignment: UUID
    right: bool
    why: str
    solution: AnyAnswer
    masks: list[ShownMask]


class Idle(Struct):
    """Why there is no task. After "wait", ask again in a few seconds."""

    reason: Literal["wait", "paused", "barred", "not_ready", "other_stages", "done", "ended"]
    message: str


class WorkReply(Struct):
    saved: list[UUID]
    tasks: list[Task]
    idle: Idle | None
    lessons: list[Lesson]


class StageOffer(Struct):
    """What waits for one worker at one stage. Counting stops at `MOST_COUNTED`."""

    stage: StageName
    title: str
    number: int
    waiting: int
    # Why they may not work here. Empty if they may.
    pause_reason: str
