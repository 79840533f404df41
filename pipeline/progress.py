"""How far a project is, stage by stage, and whom it lacks."""

from collections import Counter

from django.db.models import Count, Q
from msgspec import Struct

from annotation.models import Instance, Negative, Sheet
from pipeline.engine.review import beyond, voters_at
from pipeline.engine.starting import is_ready
from pipeline.gold import pool
from pipeline.models import Answer, Assignment, Gold, Project, Question
from pipeline.rules import rules_for_crew
from pipeline.stages import workflow_of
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
    # The crew, less those paused here.
    workers: int
    gold: int
    # Workers who have had all of it, and are now measured by agreement alone.
    out_of_gold: int


class Progress(Struct):
    name: str
    workflow: str
    rules: str
    # Whether work can begin: it has images, and a vocabulary if it needs one.
    ready: bool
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
    suspect_gold: int
    # What quality rests on, if some of it is not gold.
    gold_note: str | None
    # Rules that the people who remain could finish with, if a stage lacks people.
    suggested_rules: str | None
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
    workflow = {stage.name: stage for stage in workflow_of(project)}
    workers = {name: voters_at(project, stage).count() for name, stage in workflow.items()}
    gold = pool.sizes(project)
    served = Assignment.objects.filter(
        member__in=project.crew, question__gold__state=Gold.State.ACTIVE
    ).exclude(purpose=Assignment.Purpose.WORK)
    gold_had = list(served.values_list("question__stage", "member").annotate(Count("id")))
    stages = [
        StageProgress(
            stage=name,
            title=stage.title,
            number=number,
            waiting=questions[name, Question.State.OPEN] - held[name],
            leased=held[name],
            flagged=questions[name, Question.State.FLAGGED],
            settled=questions[name, Question.State.SETTLED],
            answers=answered[name],
            lacks=_lacks(project, stage, workers[name]) if questions[name, Question.State.OPEN] else None,
            workers=workers[name],
            gold=gold[name],
            out_of_gold=sum(count >= gold[name] > 0 for each, _, count in gold_had if each == name),
        )
        for number, (name, stage) in enumerate(workflow.items(), 1)
        if stage.is_used(project.rules) or questions[name, Question.State.OPEN]
    ]
    fewest = min((stage.workers for stage in stages), default=0)
    suggested = rules_for_crew(fewest) if fewest and any(stage.lacks for stage in stages) else None
    unsettled = any(stage.waiting or stage.leased or stage.flagged for stage in stages)
    return Progress(
        name=project.name,
        workflow=project.workflow,
        rules=project.rules_name,
        ready=sheets.total() > 0 and is_ready(project),
        simulated=project.simulated,
        paused=project.paused,
        done=0 < sheets.total() == sheets[Sheet.Status.FINISHED] and not unsettled,
        crew=crew,
        smallest_crew=project.rules.smallest_crew,
        categories=project.vocabulary.count(),
        images=sheets.total(),
        images_waiting=sheets[Sheet.Status.WAITING],
        images_in_progress=sheets[Sheet.Status.SPOTTING] + sheets[Sheet.Status.OUTLINING],
        images_finished=sheets[Sheet.Status.FINISHED],
        masks=Instance.objects.filter(
            pair__sheet__replica=project.replica, status=Instance.Status.OUTLINED
        ).count(),
        negatives=Negative.objects.filter(sheet__replica=project.replica).count(),
        suspect_gold=pool.suspects(project).count(),
        gold_note=_gold_note(stages),
        suggested_rules=None if suggested == project.rules_name else suggested,
        stages=stages,
    )


def _lacks(project: Project, stage: AnyStage, workers: int) -> str | None:
    missing = project.rules.smallest_crew - workers
    if missing <= 0 or not (stuck := beyond(voters_at(project, stage), project, stage).count()):
        return None
    questions = "1 question needs" if stuck == 1 else f"{stuck} questions need"
    people = "1 more worker" if missing == 1 else f"{missing} more workers"
    lift = ", lift a pause" if workers < project.crew.count() else ""
    return f"{questions} somebody new. Invite {people}{lift}, or choose rules for a smaller crew."


def _gold_note(stages: list[StageProgress]) -> str | None:
    if not any(stage.gold for stage in stages):
        return "This project has no gold, so workers are measured only by how they agree with each other."
    if short := [f"“{stage.title}”" for stage in stages if not stage.gold or stage.out_of_gold]:
        return (
            f"No gold is left for some workers at {', '.join(short)}. They are measured by agreement alone."
        )
    return None
