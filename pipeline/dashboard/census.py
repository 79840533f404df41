"""What has been decided so far. This reads the big tables, so a large project's is minutes old."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, Q
from msgspec import Struct, field

from annotation.models import Instance, Negative, Pair, Sheet
from pipeline.gold import pool
from pipeline.models import Assignment, Gold, Project, Question

MOST_NAMED = 300
UNFINISHED = (Sheet.Status.WAITING, Sheet.Status.SPOTTING, Sheet.Status.OUTLINING)


class Decisions(Struct, array_like=True):
    """The settled questions that ended alike."""

    outcome: str
    round: int
    answers_each: int
    count: int


class StageCensus(Struct):
    decisions: list[Decisions] = field(default_factory=list)
    # How many of them are on images that the crowd has finished, and how many on unfinished ones.
    on_finished: int = 0
    on_unfinished: int = 0
    gold: int = 0
    out_of_gold: int = 0

    @property
    def settled(self) -> int:
        return sum(each.count for each in self.decisions)

    @property
    def answers_per_decision(self) -> float | None:
        answers = sum(each.count * each.answers_each for each in self.decisions)
        return answers / self.settled if self.settled else None


class Unspotted(Struct):
    id: int
    name: str


class Census(Struct):
    stages: dict[str, StageCensus]
    # An image that was imported as finished says nothing about the work that one takes.
    finished_by_crowd: int
    unfinished: int
    masks: int
    negatives: int
    unspotted_count: int
    unspotted: list[Unspotted]

    def at(self, stage: str) -> StageCensus:
        return self.stages.get(stage) or StageCensus()


def take_census(project: Project) -> Census:
    stages = {name: StageCensus() for name in project.stage_names}
    _add_decisions(project, stages)
    _add_gold(project, stages)
    sheets = project.sheets.aggregate(
        finished=Count("id", filter=Q(status=Sheet.Status.FINISHED, imported="")),
        unfinished=Count("id", filter=Q(status__in=UNFINISHED)),
    )
    unspotted = _unspotted(project)
    return Census(
        stages=stages,
        finished_by_crowd=sheets["finished"],
        unfinished=sheets["unfinished"],
        # As in an export, which leaves out retired categories.
        masks=Instance.objects.filter(
            pair__sheet__replica=project.replica,
            pair__category__retired=False,
            status=Instance.Status.OUTLINED,
        ).count(),
        negatives=Negative.objects.filter(sheet__replica=project.replica, category__retired=False).count(),
        unspotted_count=len(unspotted),
        unspotted=unspotted[:MOST_NAMED],
    )


def _add_decisions(project: Project, stages: dict[str, StageCensus]) -> None:
    own = Q(sheet__replica=project.replica)
    rows = (
        project.questions.filter(state=Question.State.SETTLED)
        .values_list("stage", "outcome", "round", "counted")
        .annotate(
            Count("id"),
            finished=Count("id", filter=own & Q(sheet__status=Sheet.Status.FINISHED, sheet__imported="")),
            unfinished=Count("id", filter=own & Q(sheet__status__in=UNFINISHED)),
        )
    )
    for name, outcome, round, answers, count, finished, unfinished in rows:
        stage = stages.setdefault(name, StageCensus())
        stage.decisions.append(Decisions(outcome, round, answers, count))
        stage.on_finished += finished
        stage.on_unfinished += unfinished


def _add_gold(project: Project, stages: dict[str, StageCensus]) -> None:
    if not (gold := pool.sizes(project)):
        return
    served = Assignment.objects.filter(
        member__in=project.crew, question__gold__state=Gold.State.ACTIVE
    ).exclude(purpose=Assignment.Purpose.WORK)
    had = served.values_list("question__stage", "member").annotate(Count("id"))
    out_of_gold = Counter(name for name, _, count in had if count >= gold[name] > 0)
    for name, stage in stages.items():
        stage.gold, stage.out_of_gold = gold[name], out_of_gold[name]


def _unspotted(project: Project) -> list[Unspotted]:
    searched = project.sheets.filter(status__in=[Sheet.Status.OUTLINING, Sheet.Status.FINISHED])
    if "spot" not in project.stage_names or not searched.exists():
        return []
    spotted = Pair.objects.filter(category=OuterRef("pk"), sheet__replica=project.replica)
    rows = project.vocabulary.filter(~Exists(spotted)).order_by("name").values_list("id", "name")
    return [Unspotted(*row) for row in rows]
