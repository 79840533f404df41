"""The one stage that holds the project back most, and what would free it."""

import math
from typing import Literal

from django.contrib.humanize.templatetags.humanize import apnumber
from django.template.defaultfilters import pluralize
from django.utils.timesince import timesince
from msgspec import Struct

from annotation.models import Sheet
from pipeline.dashboard.progress import lacks
from pipeline.dashboard.pulse import Pulse, StagePulse
from pipeline.dashboard.throughput import DAY, HOUR
from pipeline.models import Project
from pipeline.stages import first_stage, workflow_of
from pipeline.stages.base import AnyStage
from pipeline.wording import counted

# A stage is slow if each qualified worker has more than this waiting for them.
BEARABLE_SECONDS = 3600


class Bottleneck(Struct):
    """`stuck` cannot end without the lead, `slow` lacks people, and `idle` has had no answer for a day."""

    kind: Literal["stuck", "slow", "idle"]
    stage: str
    more_workers: int
    headline: str
    remedy: str


def bottleneck(project: Project, pulse: Pulse, *, held_back: bool) -> Bottleneck | None:
    """`held_back` says that the budget keeps images from starting, which is no fault of the crew."""
    queues = [(stage, now) for stage in workflow_of(project) if (now := pulse.of(stage.name)).waiting]
    if project.paused or not (queues or pulse.images.get(Sheet.Status.WAITING)):
        return None
    queues.sort(key=lambda each: (-each[1].stuck, -_backlog(each[1]) / max(each[1].qualified, 1)))
    # Images start only on demand, so until then they wait at the first stage with no question.
    stage, now = queues[0] if queues else (first_stage(project), pulse.of(project.stage_names[0]))
    if remedy := lacks(project, now):
        return _needs("stuck", stage, project.rules.smallest_crew - now.workers, remedy)
    if pulse.pace and not now.workers:
        more = _for_one_decision(project, stage)
        return _needs("stuck", stage, more, "Nobody may work there. Invite more people, or lift a pause.")
    if pulse.pace and not held_back and pulse.at - (last := pulse.pace.last_hour + HOUR) > DAY:
        headline = f"Nobody has answered for {timesince(last, pulse.at, depth=1)}"
        remedy = f"Work waits at “{stage.title}”. Remind your crew, or invite more people."
        return Bottleneck("idle", stage.name, 0, headline, remedy)
    return next(filter(None, (_slow(project, stage, now) for stage, now in queues)), None)


def _slow(project: Project, stage: AnyStage, now: StagePulse) -> Bottleneck | None:
    for_one_decision = _for_one_decision(project, stage)
    for_the_queue = math.ceil(_backlog(now) / BEARABLE_SECONDS)
    more = max(for_one_decision, for_the_queue) - now.qualified
    if more <= 0:
        return None
    if for_the_queue > for_one_decision:
        why = (
            f"{_waiting(now)}, or {_backlog(now) / 3600:,.1f} hours of work, for {now.qualified:,} qualified."
        )
    else:
        why = f"{_waiting(now)}. It has {now.qualified} of the {for_one_decision} that a decision can take."
    untrained = now.workers - now.qualified
    if untrained >= more:
        how = f"Ask those who have yet to take this stage’s test ({untrained:,} of your crew) to take it."
    elif now.workers < project.crew.count():
        how = "Invite more people, or lift a pause."
    else:
        how = "Invite more people."
    return _needs("slow", stage, more, f"{why} {how}")


def _for_one_decision(project: Project, stage: AnyStage) -> int:
    """Whoever drew something does not judge it."""
    return min(stage.most_answers(project.rules) + bool(stage.judges), project.rules.smallest_crew)


def _needs(kind: Literal["stuck", "slow"], stage: AnyStage, more: int, remedy: str) -> Bottleneck:
    headline = f"“{stage.title}” needs {apnumber(more)} more qualified worker{pluralize(more)}"
    return Bottleneck(kind, stage.name, more, headline, remedy)


def _backlog(stage: StagePulse) -> float:
    return stage.answers_wanted * (stage.seconds_per_answer or 0)


def _waiting(stage: StagePulse) -> str:
    return counted(stage.waiting, "question waits", "questions wait")
