"""Scoring an upload against a release, as a job. The scores are kept, and the upload is not."""

import zipfile
from typing import IO

from django.db.models import QuerySet

from annotation.errors import InputError
from annotation.export import SPLITS
from annotation.scoring import Iou, Scores, Task, score
from pipeline.background.jobs import handles, schedule
from pipeline.files.transfers import fetched, stored
from pipeline.models import Job, Project, Release
from pipeline.releases import finished, truth_of

SCORE = "score"
# The format that holds each task's truth.
FORMATS = {
    Task.LVIS: "lvis",
    Task.COCO: "coco",
    Task.PANOPTIC: "panoptic",
    Task.AMODAL: "cocoa",
    Task.DEPTH: "cocoa",
    Task.SALIENCY: "saliency",
}
ZIPPED = {Task.PANOPTIC: "the JSON file and its PNGs", Task.SALIENCY: "a grey map for each image"}


def tasks_of(release: Release) -> list[Task]:
    return [task for format in release.formats for task in Task if FORMATS[task] == format]


def scorings(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=SCORE).order_by("-created_at")


def start_scoring(
    project: Project, file: IO[bytes], *, name: str, release: int, split: str, task: Task, iou: Iou | None
) -> Job:
    found = _release(project, release)
    if task not in tasks_of(found):
        raise InputError(f"Release {release} has no {FORMATS[task]} files to score against.")
    counts = found.manifests[FORMATS[task]]["splits"]
    if split not in (filled := [name for name in SPLITS if counts[name]["images"]]):
        raise InputError(
            f"Release {release} has no {FORMATS[task]} images in a split called “{split}”. "
            + (f"It has: {', '.join(filled)}." if filled else "Its page says why they were all left out.")
        )
    zipped = zipfile.is_zipfile(file)
    if task in ZIPPED and not zipped:
        raise InputError(f"For {task}, upload one zip that holds {ZIPPED[task]}.")
    files = stored([("predictions.zip" if zipped else "predictions.json", file)])
    # The form sends its choice of boxes even where it has hidden it.
    iou = iou if task in (Task.LVIS, Task.COCO) else None
    options = {"name": name, "release": release, "split": split, "task": task, "iou": iou}
    return schedule(project, SCORE, files=files, **options)


def _release(project: Project, number: int) -> Release:
    if release := finished(project).filter(number=number).first():
        return release
    raise InputError(f"There is no release {number}.")


@handles(SCORE)
def _score(job: Job) -> Scores:
    options = job.arguments
    with fetched(job) as [predictions]:
        task, release = Task(options["task"]), _release(job.project, options["release"])
        with truth_of(release, FORMATS[task], options["split"]) as truth:
            try:
                scores = score(task, truth, predictions, options["iou"] and Iou(options["iou"]))
            except InputError as error:
                raise InputError(str(error).replace(predictions.name, options["name"])) from error
    if left_out := release.splits[options["split"]] - scores["images"]:
        scores["notes"].append(f"Images of the split that its {FORMATS[task]} files leave out: {left_out:,}.")
    return scores
