"""What the engine needs from a stage."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from annotation.models import Sheet
from pipeline.models import Project, Question
from pipeline.quality.tallies import VOTING, Bar
from pipeline.rules import Rules
from pipeline.stages.gold import GoldItem, Key, Trusted
from pipeline.stages.messages import Message

A = TypeVar("A", bound=Message)
V = TypeVar("V", bound=Message)


@dataclass(frozen=True)
class Vote(Generic[A]):
    """A counted answer."""

    answer: A
    id: int = 0
    member_id: int = 0
    # The log-odds that this answer adds, from its worker's standing when it was given.
    weight: float = 0
    seconds: float = 0
    # How many earlier answers the worker's task reflected.
    turn: int = 0


@dataclass(frozen=True)
class AskMore:
    """Not settled: at least this many more answers are needed."""

    count: int


@dataclass(frozen=True)
class Decision(Generic[A]):
    question: Question
    outcome: str
    votes: Sequence[Vote[A]]


class Stage(ABC, Generic[V, A]):
    """One step of a workflow. Methods take lists and use a fixed number of statements."""

    name: ClassVar[str]
    title: ClassVar[str]
    view_type: type[V]
    answer_type: type[A]
    # The fields of `Rules` that `decide` reads. They are recorded with each decision.
    thresholds: ClassVar[tuple[str, ...]]
    # The outcome of a question that nobody is left to decide.
    cautious_outcome: ClassVar[str]
    # Whether an image is unfinished while such a question is open on it.
    holds_image: ClassVar[bool] = True
    # Whether a question's author may answer it when nobody else can.
    author_as_last_resort: ClassVar[bool] = False
    # As a workflow's first stage, whether it must wait for the lead's vocabulary.
    needs_vocabulary: ClassVar[bool] = True
    # As a workflow's first stage, whether ending it shows which categories an image lacks.
    searches_vocabulary: ClassVar[bool] = True
    # Whether its tasks are quick enough to come a dozen at a time.
    in_galleries: ClassVar[bool] = False
    # What gold accuracy is good enough here.
    bar: ClassVar[Bar] = VOTING
    # The stage whose work this one judges, and the outcome that accepts it. A pause there holds here too.
    judges: ClassVar[tuple[str, str] | None] = None

    # Asking

    def prepare(self, project: Project) -> None:
        """As a workflow's first stage, give a new project what it needs."""

    def opening(self, sheet: Sheet, through: int, rules: Rules) -> list[Question]:
        """As a workflow's first stage, the questions that start a sheet.

        `through` is the last category's number.
        """
        return []

    def take_up(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        """As a workflow's first stage, the questions that follow from what a survey found on these sheets."""
        return []

    def is_used(self, rules: Rules) -> bool:
        return True

    @abstractmethod
    def show(self, project: Project, questions: Sequence[Question]) -> Sequence[V]:
        """What the worker sees of each question. It holds no database id but a category's."""

    def check(self, project: Project, answers: Sequence[tuple[Question, A]]) -> None:
        """Raise InputError unless every answer fits its question. Gold must be refused as real work is."""

    def closing(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        """The questions to open on sheets that would otherwise be finished."""
        return []

    # Deciding

    def rules_for(self, question: Question, rules: Rules) -> Rules:
        """The thresholds that this question is decided by."""
        return rules

    @abstractmethod
    def decide(self, votes: Sequence[Vote[A]], rules: Rules) -> str | AskMore:
        """The outcome that these votes settle on, if any. Pure."""

    @abstractmethod
    def most_answers(self, rules: Rules) -> int:
        """The number of votes at which `decide` is sure to settle."""

    def is_easy(self, answer: A) -> bool | None:
        """For a yes-or-no vote, whether it is the lazy one. Otherwise None."""
        return None

    def is_in_turn(self, answer: A) -> bool:
        """Whether this answer builds on the earlier ones, and so counts only if it was shown them all."""
        return False

    def denies_category(self, answer: A) -> bool:
        """Such an answer says nothing about a wider category that the one shown has since joined."""
        return False

    def vertices(self, answer: A) -> int | None:
        """Per outline drawn by hand. A model's vertices say nothing of the worker's care."""
        return None

    def is_assisted(self, answer: A) -> bool:
        return False

    # Acting

    def is_confined(self, answer: A, rules: Rules) -> bool:
        """Whether acting on this answer reads and changes nothing that another question's answer could."""
        return False

    def hear(self, project: Project, answers: Sequence[tuple[Question, A]]) -> None:
        """Write what a single counted answer establishes before its question settles."""

    @abstractmethod
    def follow(self, project: Project, decisions: Sequence[Decision[A]]) -> list[Question]:
        """Write what the decisions establish. Return the questions to open, reopen or withdraw, unsaved."""

    def forget(self, project: Project, answers: Sequence[tuple[Question, A]]) -> None:
        """Remove what rests on these revoked answers alone."""

    def undo(self, project: Project, questions: Sequence[Question]) -> None:
        """Take back the outcomes of questions that are being reopened.

        Withdraw those that no longer matter.
        """

    def resume(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        """After a revocation, work out from stored rows what these sheets need at this stage and the next."""
        return []

    # Gold

    @abstractmethod
    def make_gold(self, trusted: Trusted, random: Random) -> Iterable[GoldItem]:
        """Gold from one trusted image, with both right answers among it where the image establishes them."""

    def show_gold(self, project: Project, views: Sequence[V]) -> Sequence[V]:
        """Bring stored views into line with what `show` gives under today's rules and vocabulary."""
        return views

    def mark(self, answer: A, view: V, solution: A, key: Key) -> bool:
        return self.is_easy(answer) == key.easy


AnyStage = Stage[Any, Any]
