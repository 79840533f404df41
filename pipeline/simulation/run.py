"""A whole simulation: a project of its own, worked to the end and scored."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random

from msgspec import Struct

from annotation.errors import InputError
from annotation.formats import Instances, read_instances
from annotation.images import Source, add_images
from annotation.models import Sheet
from annotation.vocabulary import add_vocabulary, categories_for
from pipeline.models import Project
from pipeline.projects import create_project
from pipeline.rules import rules_named
from pipeline.simulation.crew import Crew
from pipeline.simulation.crowds import hire
from pipeline.simulation.score import Score, score
from pipeline.simulation.truth import Scene, photos_of, scenes_from
from pipeline.stages import STAGES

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
    # Images of the truth whose photos were not found, and its records that could not be read.
    images_without_photo: int
    bad_records: list[str]
    answers: int
    answers_by_stage: dict[str, int]
    modelled_seconds: float
    modelled_seconds_by_stage: dict[str, float]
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
    seed: int = 0,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Simulation:
    smallest_crew = rules_named(rules, {}).smallest_crew
    if workers is None:
        workers = USUAL_WORKERS if smallest_crew > 2 else smallest_crew
    if not smallest_crew <= workers <= MOST_WORKERS:
        raise InputError(
            f"The “{rules}” rules can be simulated with {smallest_crew} to {MOST_WORKERS} workers."
        )
    skills = hire(crowd, workers, Random(seed))
    truth = read_instances(truth_file)
    photos = photos_of(truth, photo_folder)
    project = create_project(name, workflow=workflow, rules=rules, simulated=True, seed=seed)
    try:
        scenes = stock(project, truth, photos)
    except InputError:
        project.delete()
        raise
    crew = Crew(project, scenes, skills, seed)
    images = project.sheets.count()
    crew.finish(lambda: on_progress(project.sheets.filter(status=Sheet.Status.FINISHED).count(), images))
    return Simulation(
        project=project.name,
        simulated=True,
        rules=rules,
        crowd=crowd,
        workers=workers,
        seed=seed,
        images=images,
        images_without_photo=len(truth.images) - len(photos),
        bad_records=[f"{bad.kind} {bad.id}: {bad.reason}" for bad in truth.bad_records],
        answers=crew.answers.total(),
        answers_by_stage={name: crew.answers[name] for name in STAGES},
        modelled_seconds=round(sum(crew.seconds.values()), 1),
        modelled_seconds_by_stage={name: round(crew.seconds[name], 1) for name in STAGES},
        quality=score(project, scenes),
    )


def stock(project: Project, truth: Instances, photos: Mapping[object, Source]) -> dict[int, Scene]:
    """Give the project the truth's photos and vocabulary, and nothing else of it."""
    for name, reason in add_images(project, photos.values()).refused:
        raise InputError(f"{name}: {reason}")
    add_vocabulary(project, truth.categories.values())
    matched = zip(truth.categories, categories_for(project, truth.categories.values()), strict=True)
    by_hash = {image.sha256: image for image in project.images.all()}
    # Where two of the truth's images are the same file, the first stands for both.
    images = {id: by_hash.pop(hashlib.sha256(photo.read()).hexdigest(), None) for id, photo in photos.items()}
    return scenes_from(
        truth,
        {id: image for id, image in images.items() if image},
        {id: category.id for id, category in matched if category},
    )
