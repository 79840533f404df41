"""What is going on now. This reads only unsettled questions and the ledger, so it is taken often."""

from collections import Counter
from datetime import datetime

from django.db.models import Count, Q, Sum
from django.utils import timezone
from msgspec import Struct

from pipeline.dashboard.throughput import Pace, Throughput, pace_of, throughput_of
from pipeline.engine.redeciding import beyond, voters_at
from pipeline.models import Member, Project, Question
from pipeline.pay.ledger import post_answers
from pipeline.stages import workflow_of
from pipeline.stages.base import AnyStage

TOTALS = ("answers", "seconds", "earned", "gold", "gold_right")


class StagePulse(Struct):
    waiting: int = 0
    leased: int = 0
    flagged: int = 0
    # Of the waiting questions, those that nobody in the crew may answer.
    stuck: int = 0
    # Answers that unsettled questions have so far, and that they are sure to need still.
    answers_in: int = 0
    answers_wanted: int = 0
    workers: int = 0
    qualified: int = 0
    # From the ledger.
    answers: int = 0
    seconds: float = 0
    earned: int = 0
    gold: int = 0
    gold_right: int = 0

    @property
    def unsettled(self) -> int:
        return self.waiting + self.leased + self.flagged

    @property
    def seconds_per_answer(self) -> float | None:
        return self.seconds / self.answers if self.answers else None


class Pulse(Struct):
    at: datetime
    stages: dict[str, StagePulse]
    # By status.
    images: dict[str, int]
    throughput: Throughput
    pace: Pace | None

    def of(self, stage: str) -> StagePulse:
        return self.stages.get(stage) or StagePulse()


def take_pulse(project: Project) -> Pulse:
    post_answers(project)
    now = timezone.now()
    totals = project.hours.values_list("stage").annotate(*(Sum(name) for name in TOTALS))
    work = {name: dict(zip(TOTALS, sums, strict=True)) for name, *sums in totals}
    stages = {name: StagePulse(**work.get(name, {})) for name in project.stage_names}
    _add_queues(project, stages)
    for stage in workflow_of(project):
        _add_people(project, stage, stages[stage.name])
    images = Counter(dict(project.sheets.values_list("status").annotate(Count("id"))))
    return Pulse(now, stages, dict(images), throughput_of(project, now), pace_of(project, now))


def _add_queues(project: Project, stages: dict[str, StagePulse]) -> None:
    rows = (
        project.questions.filter(state__in=Question.UNSETTLED)
        .values_list("stage", "state")
        .annotate(Count("id"), Sum("counted"), Sum("wanted"), held=Count("id", filter=Q(leased__gt=0)))
    )
    for name, state, count, counted, wanted, held in rows:
        stage = stages.setdefault(name, StagePulse())
        stage.answers_in += counted
        if state == Question.State.FLAGGED:
            stage.flagged = count
        else:
            stage.waiting, stage.leased, stage.answers_wanted = count - held, held, wanted


def _add_people(project: Project, stage: AnyStage, pulse: StagePulse) -> None:
    voters = voters_at(project, stage)
    people = list(voters.values_list("role", "qualified"))
    untested = stage.name not in project.gold_stages
    pulse.workers = len(people)
    pulse.qualified = sum(untested or role == Member.Role.LEAD or stage.name in at for role, at in people)
    if pulse.waiting and pulse.workers < project.rules.smallest_crew:
        pulse.stuck = beyond(voters, project, stage).count()
