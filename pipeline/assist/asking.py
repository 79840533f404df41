"""From a worker's task and clicks to candidate masks."""

import msgspec
from django.conf import settings

from annotation.errors import InputError
from annotation.models import Image
from pipeline.assist import client
from pipeline.assist.messages import AssistReply, AssistRequest, Click, Inquiry, Photo, Prompt
from pipeline.models import Assignment, Project, Question
from pipeline.stages.messages import Point, check_inside
from pipeline.stages.segment import SegmentView

ASSISTED_STAGES = ("segment", "scene")


def is_allowed(project: Project, stage: str) -> bool:
    return stage in ASSISTED_STAGES and project.rules.assist


def is_offered(project: Project, stage: str) -> bool:
    return bool(settings.ASSIST_URLS) and is_allowed(project, stage)


def candidates_for(assignment: Assignment, request: AssistRequest) -> AssistReply:
    """Raises NotYetError while the photo is being encoded, and ModelDownError."""
    question = assignment.question
    if not is_allowed(question.project, question.stage):
        raise InputError("This project's rules allow no help from a model with this task.")
    if assignment.state != Assignment.State.LEASED:
        raise InputError("You no longer hold this task.")
    if request.points or request.box:
        prompt = Prompt(_photo(question.sheet.image), _checked(request, question.sheet.image))
    elif question.stage == "segment":
        prompt = opening_prompt(question)
    else:
        raise InputError("Give a point or a box.")
    is_gold = question.state == Question.State.GOLD
    return client.ask(Inquiry(prompt, assignment.id, question.project_id, assignment.member_id, is_gold))


def opening_prompt(question: Question) -> Prompt:
    """What is known before the worker does anything: the photo, and at stage 3 the marked point or box."""
    photo = _photo(question.sheet.image)
    if question.stage == "segment" and question.state == Question.State.GOLD:
        view = msgspec.convert(question.gold.view, SegmentView)
        x, y, box = view.marked.x, view.marked.y, view.box
    elif question.instance:
        x, y, box = question.instance.x, question.instance.y, question.instance.box
    else:
        return Prompt(photo, AssistRequest())
    return Prompt(photo, AssistRequest(box=box) if box else AssistRequest([Click(x, y, True)]))


def _photo(image: Image) -> Photo:
    return Photo(image.file.name or "", image.width, image.height)


def _checked(request: AssistRequest, image: Image) -> AssistRequest:
    """A box may be dragged past the border, and is cut there."""
    check_inside([Point(click.x, click.y) for click in request.points], image)
    if request.box is None:
        return request
    x, y, width, height = request.box
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, image.width), min(y + height, image.height)
    if right <= left or bottom <= top:
        raise InputError("The box covers none of the image.")
    return msgspec.structs.replace(request, box=(left, top, right - left, bottom - top))
