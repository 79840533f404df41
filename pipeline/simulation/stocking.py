"""Giving a new project a truth's photos, and setting a share of them aside as gold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import TypeVar

from annotation.errors import InputError
from annotation.formats import BadRecord, ImageRecord, read_instances, read_salient, read_scenes
from annotation.matching import match, match_images
from annotation.models import Image
from pipeline.gold.files import add_instances, add_scenes
from pipeline.gold.sources import add_trusted
from pipeline.models import Gold, Project
from pipeline.simulation.truth import Scene, TrueObject, scenes_from
from pipeline.stages.gold import Trusted, TrustedObject

Key = TypeVar("Key")


@dataclass
class Stock:
    # By the project's image ids.
    scenes: dict[int, Scene]
    gold_images: int
    missing: int = 0
    bad_records: list[BadRecord] = field(default_factory=list)


def _instances(project: Project, truth_file: Path, photos: Path, gold_share: float) -> Stock:
    truth = read_instances(truth_file)
    matches = match(project, truth, photos)
    gold = _set_aside(project, matches.images, gold_share)
    add_instances(project, truth, replace(matches, images=gold))
    return Stock(
        scenes_from(truth, matches), len(gold), len(matches.missing), truth.bad_records + matches.refused
    )


def _amodal(project: Project, truth_file: Path, photos: Path, gold_share: float) -> Stock:
    truth = read_scenes(truth_file)
    matches = match_images(project, [truth.images[id] for id in truth.scenes], photos)
    gold = _set_aside(project, matches.images, gold_share)
    add_scenes(project, {image: truth.scenes[id] for id, image in gold.items()})
    scenes = {
        image.id: Scene(image.name, image.width, image.height, regions=truth.scenes[id])
        for id, image in matches.images.items()
    }
    return Stock(scenes, len(gold), len(matches.missing), truth.bad_records + matches.refused)


def _salient(project: Project, truth_folder: Path, photos: Path, gold_share: float) -> Stock:
    truth = read_salient(truth_folder, photos)
    records = [ImageRecord(id, each.width, each.height, each.source.name) for id, each in enumerate(truth)]
    matches = match_images(project, records, photos)
    category = project.categories.get().id
    outlines = {
        matches.images[record.id]: each.segmentations
        for record, each in zip(records, truth, strict=True)
        if record.id in matches.images
    }
    gold = _set_aside(project, matches.images, gold_share)
    trusted = {
        image: Trusted(
            image.width,
            image.height,
            [TrustedObject(category, each) for each in outlines[image]],
            absent=set() if outlines[image] else {category},
        )
        for image in gold.values()
    }
    add_trusted(project, trusted, Gold.Source.FILE)
    scenes = {
        image.id: Scene(
            image.name,
            image.width,
            image.height,
            {category: [TrueObject(*each) for each in enumerate(found)]},
        )
        for image, found in outlines.items()
    }
    return Stock(scenes, len(gold), bad_records=matches.refused)


def _set_aside(project: Project, images: Mapping[Key, Image], share: float) -> dict[Key, Image]:
    """Take a share of the images out of the dataset."""
    count = round(share * len(images))
    if count >= len(images):
        raise InputError("That leaves no image to annotate.")
    chosen = dict(Random(project.seed).sample(list(images.items()), count))
    project.sheets.filter(image__in=chosen.values()).delete()
    return chosen


STOCKERS: dict[str, Callable[[Project, Path, Path, float], Stock]] = {
    "lvis": _instances,
    "amodal": _amodal,
    "salient": _salient,
}
