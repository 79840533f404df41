"""How far a project is, stage by stage, and whom it lacks."""

from collections import Counter

from django.db.models import Count, Q
from msgspec import Struct

from annotation.models import Instance, Negative, Sheet
from pipeline.engine.review import without_voters
from pipeline.models import Answer, Project, Question
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage


class StageProgress(Struct):
    """Counts of questions, but for `answers`.

    `lacks` says whom the stage needs before it can go on, if anyone.
    """

    stage: str
    title: str
    number: int
    waiting: int
    leased: int
    flagged: int
    settled: int
    answers: int
    lacks: str | None


class Progress(Struct):
    name: str
    rules: str
    simulated: bool
    paused: bool
    done: bool
    crew: int
    smallest_crew: int
    categories: int
    images: int
    images_waiting: int
    images_in_progress: int
    images_finished: int
    masks: int
    negatives: int
    stages: list[StageProgress]


def progress(project: Project) -> Progress:
    sheets = Counter(dict(project.sheets.values_list("status").annotate(Count("id"))))
    crew = project.crew.count()
    rows = project.questions.values_list("stage", "state").annotate(
        Count("id"), held=Count("id", filter=Q(leased__gt=0))
    )
    questions = Counter({(stage, state): count for stage, state, count, _ in rows})
    held = Counter({stage: count for stage, state, _, count in rows if state == Question.State.OPEN})
    answers = (
        Answer.objects.filter(question__project=project).values_list("question__stage").annotate(Count("id"))
    )
    answered = Counter(dict(answers))
    stages = [
        StageProgress(
            stage=name,
            title=stage.title,
            number=stage.number,
            waiting=questions[name, Question.State.OPEN] - held[name],
            leased=held[name],
            flagged=questions[name, Question.State.FLAGGED],
            settled=questions[name, Question.State.SETTLED],
            answers=answered[name],
            lacks=_lacks(project, stage, crew) if questions[name, Question.State.OPEN] else None,
        )
        for name, stage in STAGES.items()
    ]
    unsettled = any(stage.waiting or stage.leased or stage.flagged for stage in stages)
    return Progress(
        name=project.name,
        rules=project.rules_name,
        simulated=project.simulated,
        paused=project.paused,
        done=0 < sheets.total() == sheets[Sheet.Status.FINISHED] and not unsettled,
        crew=crew,
        smallest_crew=project.rules.smallest_crew,
        categories=project.categories.filter(merged_into=None).count(),
        images=sheets.total(),
        images_waiting=sheets[Sheet.Status.WAITING],
        images_in_progress=sheets[Sheet.Status.SPOTTING] + sheets[Sheet.Status.OUTLINING],
        images_finished=sheets[Sheet.Status.FINISHED],
        masks=Instance.objects.filter(
            pair__sheet__replica=project.replica, status=Instance.Status.OUTLINED
        ).count(),
        negatives=Negative.objects.filter(sheet__replica=project.replica).count(),
        stages=stages,
    )


def _lacks(project: Project, stage: AnyStage, crew: int) -> str | None:
    missing = project.rules.smallest_crew - crew
    if missing <= 0 or not (stuck := without_voters(project, stage.name).count()):
        return None
    questions = "1 question needs" if stuck == 1 else f"{stuck} questions need"
    people = "1 more worker" if missing == 1 else f"{missing} more workers"
    return f"{questions} somebody new. Invite {people}, or choose rules for a smaller crew."
