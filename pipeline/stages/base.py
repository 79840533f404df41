"""What the engine needs from a stage."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from annotation.errors import InputError
from annotation.models import Image
from pipeline.models import Project, Question
from pipeline.rules import Rules


class Message(Struct, tag_field="stage", forbid_unknown_fields=True):
    """A stage's view or answer, tagged with the stage's name."""

    @property
    def stage(self) -> str:
        return str(self.__struct_config__.tag)


class Point(Struct, frozen=True, forbid_unknown_fields=True):
    x: float
    y: float


A = TypeVar("A", bound=Message)


@dataclass(frozen=True)
class Vote(Generic[A]):
    """A counted answer."""

    answer: A
    id: int = 0
    member_id: int = 0


@dataclass(frozen=True)
class AskMore:
    """Not settled: at least this many more answers are needed."""

    count: int


@dataclass(frozen=True)
class Decision(Generic[A]):
    question: Question
    outcome: str
    votes: Sequence[Vote[A]]


class Stage(ABC, Generic[A]):
    """One step of a workflow. Methods take lists and use a fixed number of statements."""

    name: ClassVar[str]
    title: ClassVar[str]
    number: ClassVar[int]
    view_type: ClassVar[type[Message]]
    answer_type: type[A]
    # The fields of `Rules` that `decide` reads. They are recorded with each decision.
    thresholds: ClassVar[tuple[str, ...]]
    # The outcome of a question that nobody is left to decide.
    cautious_outcome: ClassVar[str]
    # Whether an image is unfinished while such a question is open on it.
    holds_image: ClassVar[bool] = True
    # Whether a question's author may answer it when nobody else can.
    author_as_last_resort: ClassVar[bool] = False

    @abstractmethod
    def show(self, project: Project, questions: Sequence[Question]) -> Sequence[Message]:
        """What the worker sees of each question. It holds no database id but a category's."""

    def check(self, project: Project, answers: Sequence[tuple[Question, A]]) -> None:
        """Raise InputError unless every answer fits its question."""

    @abstractmethod
    def decide(self, votes: Sequence[Vote[A]], rules: Rules) -> str | AskMore:
        """The outcome that these votes settle on, if any. Pure."""

    @abstractmethod
    def most_answers(self, rules: Rules) -> int:
        """The number of votes at which `decide` is sure to settle."""

    @abstractmethod
    def follow(self, project: Project, decisions: Sequence[Decision[A]]) -> list[Question]:
        """Write what the decisions establish. Return the questions to open, reopen or withdraw, unsaved."""

    def denies_category(self, answer: A) -> bool:
        """Such an answer says nothing about a wider category that the one shown has since joined."""
        return False

    def is_confined(self, answer: A, rules: Rules) -> bool:
        """Whether acting on this answer reads and changes nothing that another question's answer could."""
        return False

    def hear(self, project: Project, answers: Sequence[tuple[Question, A]]) -> list[Question]:
        """Like `follow`, for what a single counted answer establishes before its question settles."""
        return []


AnyStage = Stage[Any]


def check_inside(points: Sequence[Point], image: Image) -> None:
    for point in points:
        if not (0 <= point.x <= image.width and 0 <= point.y <= image.height):
            raise InputError(
                f"The point ({point.x:g}, {point.y:g}) is outside the image, "
                f"which is {image.width} by {image.height} pixels."
            )
