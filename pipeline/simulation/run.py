"""A whole simulation: a project of its own, worked to the end and scored."""

import random
from collections import Counter
from pathlib import Path
from random import Random

from msgspec import Struct

from annotation.errors import InputError
from annotation.models import Sheet
from annotation.progress import OnProgress, unwatched
from pipeline.projects import create_project
from pipeline.rules import rules_named
from pipeline.simulation.crew import Crew
from pipeline.simulation.crowds import hire
from pipeline.simulation.score import Score, score, score_scenes
from pipeline.simulation.stocking import STOCKERS
from pipeline.stages import stages_of

USUAL_WORKERS = 20
MOST_WORKERS = 1000


class Simulation(Struct):
    project: str
    simulated: bool
    rules: str
    crowd: str
    workers: int
    seed: int
    images: int
    gold_images: int
    # Images of the truth whose photos were not found, and its records that could not be read.
    images_without_photo: int
    bad_records: list[str]
    answers: int
    answers_by_stage: dict[str, int]
    modelled_seconds: float
    modelled_seconds_by_stage: dict[str, float]
    # Per kind of worker: how many there were, and how many were paused at some stage.
    hired: dict[str, int]
    paused: dict[str, int]
    quality: Score


def simulate(
    name: str,
    truth_file: Path,
    photo_folder: Path,
    *,
    workflow: str,
    rules: str,
    crowd: str,
    workers: int | None = None,
    gold: float = 0,
    seed: int = 0,
    on_progress: OnProgress = unwatched,
) -> Simulation:
    smallest_crew = rules_named(rules, {}).smallest_crew
    if workers is None:
        workers = USUAL_WORKERS if smallest_crew > 2 else smallest_crew
    if not smallest_crew <= workers <= MOST_WORKERS:
        raise InputError(
            f"The “{rules}” rules can be simulated with {smallest_crew} to {MOST_WORKERS} workers."
        )
    skills = hire(crowd, workers, Random(seed))
    project = create_project(name, workflow=workflow, rules=rules, simulated=True, seed=seed)
    try:
        stock = STOCKERS[workflow](project, truth_file, photo_folder, gold)
    except InputError:
        project.delete()
        raise
    # The engine draws gold from this generator.
    random.seed(seed)
    crew = Crew(project, stock.scenes, skills, seed)
    images = project.sheets.count()
    crew.finish(lambda: on_progress(project.sheets.filter(status=Sheet.Status.FINISHED).count(), images))
    stages = [stage.name for stage in stages_of(project)]
    paused = set(project.members.filter(standings__pause_reason__gt="").values_list("user", flat=True))
    return Simulation(
        project=project.name,
        simulated=True,
        rules=rules,
        crowd=crowd,
        workers=workers,
        seed=seed,
        images=images,
        gold_images=stock.gold_images,
        images_without_photo=stock.missing,
        bad_records=[f"{bad.kind} {bad.id}: {bad.reason}" for bad in stock.bad_records],
        answers=crew.answers.total(),
        answers_by_stage={name: crew.answers[name] for name in stages},
        modelled_seconds=round(sum(crew.seconds.values()), 1),
        modelled_seconds_by_stage={name: round(crew.seconds[name], 1) for name in stages},
        hired=Counter(skill.name for skill in skills),
        paused=Counter(worker.skill.name for worker in crew.workers if worker.user_id in paused),
        quality=score_scenes(project, stock.scenes) if workflow == "amodal" else score(project, stock.scenes),
    )
