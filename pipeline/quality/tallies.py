"""The evidence kept about one worker at one stage. "Easy" is the lazy answer: approve, complete, absent."""

from collections.abc import Iterable

from msgspec import Struct, field

# Old evidence fades, so that a worker who changes is judged on what they do now.
GOLD_DECAY = 0.97
AGREEMENT_DECAY = 0.97
PACE_DECAY = 0.95
RECENT = 40


class Bar(Struct, frozen=True):
    """A stage's standard: the gold accuracy of a worker to keep and of one to pause, and the least time."""

    good: float
    bad: float
    fastest_seconds: float


VOTING = Bar(good=0.85, bad=0.5, fastest_seconds=0.4)
SEARCHING = Bar(good=0.78, bad=0.4, fastest_seconds=1)
DRAWING = Bar(good=0.8, bad=0.35, fastest_seconds=2)


class Rate(Struct):
    """Hits among trials, in which older ones count for less."""

    hits: float = 0
    trials: float = 0

    def add(self, hit: float, decay: float, weight: float = 1) -> None:
        kept = decay**weight
        self.hits = self.hits * kept + hit * weight
        self.trials = self.trials * kept + weight

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.hits + other.hits, self.trials + other.trials)

    @property
    def mean(self) -> float | None:
        return self.hits / self.trials if self.trials else None

    def shrunk(self, prior: float, worth: float) -> float:
        """The mean, with `worth` imagined trials at the prior rate."""
        return (self.hits + prior * worth) / (self.trials + worth)


class Tally(Struct):
    answers: int = 0
    gold_answers: int = 0
    gold_right: int = 0
    reviews: int = 0
    rejections: int = 0
    outlines: int = 0
    vertices: int = 0
    # Right answers, by whether the easy answer was the true one.
    gold_easy: Rate = field(default_factory=Rate)
    gold_hard: Rate = field(default_factory=Rate)
    # Agreement, by whether the question settled on the easy answer.
    agreed_easy: Rate = field(default_factory=Rate)
    agreed_hard: Rate = field(default_factory=Rate)
    # Easy answers in a row to questions that clearly settled the other way.
    overlooked: int = 0
    haste: Rate = field(default_factory=Rate)
    # Oldest first, and true for a success.
    recent_gold: list[bool] = []
    recent_reviews: list[bool] = []

    def add_gold(self, easy: bool, right: bool) -> None:
        self.gold_answers += 1
        self.gold_right += right
        (self.gold_easy if easy else self.gold_hard).add(right, GOLD_DECAY)
        self.recent_gold = [*self.recent_gold, right][-RECENT:]

    def add_agreement(self, said_easy: bool, chance_easy: float) -> None:
        """A settled question counts as far as it was clear, so a toss-up counts for nothing."""
        easy = chance_easy > 0.5
        side = self.agreed_easy if easy else self.agreed_hard
        side.add(said_easy == easy, AGREEMENT_DECAY, abs(2 * chance_easy - 1))
        if chance_easy < 0.25:
            self.overlooked = self.overlooked + 1 if said_easy else 0

    def add_review(self, accepted: bool) -> None:
        self.reviews += 1
        self.rejections += not accepted
        self.recent_reviews = [*self.recent_reviews, accepted][-RECENT:]

    def retract_review(self, accepted: bool) -> None:
        self.reviews -= 1
        self.rejections -= not accepted
        if accepted in self.recent_reviews:
            self.recent_reviews.remove(accepted)

    def add_pace(
        self, seconds: float, vertices: int | None, bar: Bar = VOTING, *, assisted: bool = False
    ) -> None:
        """Count one answer. Zero seconds means that its time was not measured."""
        self.answers += 1
        if seconds:
            # Picking a model's outline is a judgement, and can be as quick as a vote.
            self.haste.add(seconds < (VOTING if assisted else bar).fastest_seconds, PACE_DECAY)
        if vertices is not None:
            self.outlines += 1
            self.vertices += vertices

    def pardon(self) -> None:
        """Forget what could pause the worker. The totals stay, and so does gold's effect on their weight."""
        self.recent_gold, self.recent_reviews = [], []
        self.agreed_easy, self.agreed_hard, self.haste = Rate(), Rate(), Rate()
        self.overlooked = 0

    @property
    def agreement(self) -> float | None:
        return (self.agreed_easy + self.agreed_hard).mean

    @property
    def rejection_rate(self) -> float | None:
        return self.rejections / self.reviews if self.reviews else None

    @property
    def mean_vertices(self) -> float | None:
        return self.vertices / self.outlines if self.outlines else None

    @property
    def hasty_share(self) -> float | None:
        return self.haste.mean


class Pool(Struct, frozen=True):
    """What is usual among a stage's workers."""

    right_on_easy: float
    right_on_hard: float
    vertices: float | None

    @classmethod
    def of(cls, tallies: Iterable[Tally]) -> "Pool":
        easy, hard, vertices = Rate(), Rate(), []
        for tally in tallies:
            easy += tally.gold_easy
            hard += tally.gold_hard
            if tally.outlines >= 5:
                vertices.append(tally.vertices / tally.outlines)
        # With no gold, these rates make four approvals accept and two rejections reject, as in the paper.
        return cls(
            easy.shrunk(0.75, 20),
            hard.shrunk(0.8, 20),
            sorted(vertices)[len(vertices) // 2] if len(vertices) >= 3 else None,
        )
