"""How far a project is, stage by stage, and whom it lacks."""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from annotation.models import Sheet
from pipeline.background import figures
from pipeline.dashboard.census import UNFINISHED, Census, take_census
from pipeline.dashboard.pulse import Pulse, StagePulse, take_pulse
from pipeline.engine.starting import is_ready
from pipeline.gold import pool
from pipeline.models import Project, Question
from pipeline.rules import rules_for_crew
from pipeline.stages import workflow_of
from pipeline.wording import counted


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
    # When a large project's settled questions, masks and negatives were counted. Null means just now.
    counted_at: datetime | None


def progress(project: Project) -> Progress:
    """Counted now, however long that takes."""
    return progress_from(project, take_pulse(project), take_census(project))


def latest_progress(project: Project) -> Progress:
    """From a large project's last counts. Only one that has never been counted is waited for."""
    pulse, census = figures.latest(project, take_pulse), figures.latest(project, take_census)
    if pulse and census:
        return progress_from(project, pulse.value, census.value, census.at)
    return progress_from(project, figures.refresh(project, take_pulse), figures.refresh(project, take_census))


def progress_from(project: Project, pulse: Pulse, census: Census, at: datetime | None = None) -> Progress:
    stages = []
    for number, stage in enumerate(workflow_of(project), 1):
        now, past = pulse.of(stage.name), census.at(stage.name)
        if stage.is_used(project.rules) or now.waiting or now.leased:
            stages.append(
                StageProgress(
                    stage=stage.name,
                    title=stage.title,
                    number=number,
                    waiting=now.waiting,
                    leased=now.leased,
                    flagged=now.flagged,
                    settled=past.settled,
                    answers=now.answers,
                    lacks=lacks(project, now),
                    workers=now.workers,
                    gold=past.gold,
                    out_of_gold=past.out_of_gold,
                )
            )
    fewest = min((stage.workers for stage in stages), default=0)
    suggested = rules_for_crew(fewest) if fewest and any(stage.lacks for stage in stages) else None
    sheets, has_images = Counter(pulse.images), project.sheets.exists()
    return Progress(
        name=project.name,
        workflow=project.workflow,
        rules=project.rules_name,
        ready=has_images and is_ready(project),
        simulated=project.simulated,
        paused=project.paused,
        done=has_images and not _has_work_left(project),
        crew=project.crew.count(),
        smallest_crew=project.rules.smallest_crew,
        categories=project.vocabulary.count(),
        images=sheets.total(),
        images_waiting=sheets[Sheet.Status.WAITING],
        images_in_progress=sheets[Sheet.Status.SPOTTING] + sheets[Sheet.Status.OUTLINING],
        images_finished=sheets[Sheet.Status.FINISHED],
        masks=census.masks,
        negatives=census.negatives,
        suspect_gold=pool.suspects(project).count(),
        gold_note=_gold_note(stages),
        suggested_rules=None if suggested == project.rules_name else suggested,
        stages=stages,
        counted_at=at,
    )


def _has_work_left(project: Project) -> bool:
    """Never from an earlier count, since scripts act on it."""
    return (
        project.sheets.filter(status__in=UNFINISHED).exists()
        or project.questions.filter(state__in=Question.UNSETTLED).exists()
    )


def lacks(project: Project, stage: StagePulse) -> str | None:
    missing = project.rules.smallest_crew - stage.workers
    if missing <= 0 or not stage.stuck:
        return None
    questions = counted(stage.stuck, "question needs", "questions need")
    people = counted(missing, "more worker")
    lift = ", lift a pause" if stage.workers < project.crew.count() else ""
    return f"{questions} somebody new. Invite {people}{lift}, or choose rules for a smaller crew."


def _gold_note(stages: list[StageProgress]) -> str | None:
    if not any(stage.gold for stage in stages):
        return "This project has no gold, so workers are measured only by how they agree with each other."
    if short := [f"“{stage.title}”" for stage in stages if not stage.gold or stage.out_of_gold]:
        return (
            f"No gold is left for some workers at {', '.join(short)}. They are measured by agreement alone."
        )
    return None
