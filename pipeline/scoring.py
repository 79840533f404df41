"""Scoring an upload against a release, as a job. The scores are kept, and the upload is not."""

import shutil
import uuid
import zipfile
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from annotation.errors import InputError
from annotation.scoring import Iou, Scores, Task, score
from pipeline.jobs import RETRY_AFTER, handles, schedule
from pipeline.models import Job, Project, Release
from pipeline.releases import finished, truth_of
from pipeline.scratch import deleted_on_error, scratch_folder
from pipeline.transfers import ENDED

SCORE, CLEAN_UP = "score", "clean_up_scoring"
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
    if not found.splits.get(split):
        filled = ", ".join(each for each, images in found.splits.items() if images)
        raise InputError(f"Release {release} has no images in a split called “{split}”. It has: {filled}.")
    zipped = zipfile.is_zipfile(file)
    if task in ZIPPED and not zipped:
        raise InputError(f"For {task}, upload one zip that holds {ZIPPED[task]}.")
    with deleted_on_error(place := f"uploads/{uuid.uuid4()}"):
        stored = default_storage.save(place, File(file))
    # The form sends its choice of boxes even where it has hidden it.
    iou = iou if task in (Task.LVIS, Task.COCO) else None
    options = {"name": name, "release": release, "split": split, "task": task, "iou": iou}
    return schedule(project, SCORE, upload=stored, zipped=zipped, **options)


def _release(project: Project, number: int) -> Release:
    if release := finished(project).filter(number=number).first():
        return release
    raise InputError(f"There is no release {number}.")


@handles(SCORE)
def _score(job: Job) -> Scores:
    options = job.arguments
    # Before the work, so that the upload goes even if scoring it kills the process.
    schedule(job.project, CLEAN_UP)
    task, release = Task(options["task"]), _release(job.project, options["release"])
    with scratch_folder() as scratch:
        predictions = Path(scratch, "predictions.zip" if options["zipped"] else "predictions.json")
        with default_storage.open(options["upload"]) as upload, predictions.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        with truth_of(release, FORMATS[task], options["split"]) as truth:
            scores = score(task, truth, predictions, options["iou"] and Iou(options["iou"]))
    if left_out := release.splits[options["split"]] - scores["images"]:
        scores["notes"].append(f"Images of the split that its {FORMATS[task]} files leave out: {left_out:,}.")
    return scores


@handles(CLEAN_UP, routine=True)
def _clean_up(cleaning: Job) -> Scores:
    """Delete the uploads of jobs that have ended. A retry needs the others, so come back for them."""
    holding = scorings(cleaning.project).filter(arguments__has_key="upload").defer("result")
    for job in holding.filter(state__in=ENDED):
        default_storage.delete(job.arguments.pop("upload"))
        job.save(update_fields=["arguments"])
    if holding.exists():
        Job.objects.create(project=cleaning.project, kind=CLEAN_UP, run_after=timezone.now() + RETRY_AFTER)
    return {}
