"""Any stage's tasks, for a lead to try. Nothing here writes."""

import math
import random
from datetime import timedelta
from typing import NamedTuple
from uuid import uuid4

from django.utils import timezone

from annotation.models import Category, Image, Mask
from pipeline.engine.messages import Task, TaskCategory, TaskImage
from pipeline.engine.starting import is_ready
from pipeline.models import Project, Question
from pipeline.stages import STAGES
from pipeline.stages.box import BoxView
from pipeline.stages.drawn import SceneRegion
from pipeline.stages.look import LookView, NamedMask
from pipeline.stages.mark import MarkView
from pipeline.stages.masks import shown
from pipeline.stages.messages import Message, Point
from pipeline.stages.negative import NegativeView
from pipeline.stages.order import OrderView
from pipeline.stages.recall import RecallView
from pipeline.stages.review import ReviewView
from pipeline.stages.scene import SceneView
from pipeline.stages.segment import SegmentView
from pipeline.stages.spot import SpotView
from pipeline.stages.verify import VerifyView

CHOICE = 12
ABOUT_A_CATEGORY = ("mark", "segment", "verify", "recall", "negative")


class Example(NamedTuple):
    image: Image
    category: Category | None
    view: Message


def real_questions(project: Project, stage: str) -> list[Question]:
    """A few that are open, or else a few that were."""
    asked = project.questions.filter(stage=stage, for_leads=False).select_related("sheet__image", "category")
    return list(asked.filter(state=Question.State.OPEN)[:CHOICE]) or list(
        asked.filter(state=Question.State.SETTLED)[:CHOICE]
    )


def photos_of(project: Project) -> list[Image]:
    """None until there is all that a task needs."""
    if not is_ready(project):
        return []
    return [sheet.image for sheet in project.sheets.exclude(image__file="").select_related("image")[:CHOICE]]


def preview_tasks(project: Project, stage: str, count: int) -> list[Task]:
    """Their ids belong to no assignment, so no answer to them can be saved."""
    if questions := real_questions(project, stage):
        views = STAGES[stage].show(project, questions)
        examples = [
            Example(q.sheet.image, q.category, view) for q, view in zip(questions, views, strict=True)
        ]
    else:
        categories = list(project.vocabulary[:CHOICE])
        category = random.choice(categories) if categories else None
        about = category if stage in ABOUT_A_CATEGORY else None
        examples = [
            Example(image, about, _made_up(project, image, category)[stage]) for image in photos_of(project)
        ]
    random.shuffle(examples)
    return [
        Task(
            assignment=uuid4(),
            expires_at=timezone.now() + timedelta(days=1),
            image=TaskImage(
                f"/api/projects/{project.pk}/preview/images/{image.pk}/", image.width, image.height
            ),
            category=TaskCategory.of(category) if category else None,
            smallest_object=project.smallest_object,
            view=view,
            training=False,
            assist=False,
        )
        for image, category, view in examples[:count]
    ]


def _made_up(project: Project, image: Image, category: Category | None) -> dict[str, Message]:
    """Each stage's view of an oval in the middle of the photo."""
    rules, version = project.rules, project.vocabulary_version()
    x, y, across, down = image.width / 2, image.height / 2, image.width / 6, image.height / 6
    middle, bbox = Point(x, y), (x - across, y - down, 2 * across, 2 * down)
    box = bbox if project.workflow == "salient" else None
    ring = _oval(x, y, across, down)
    mask = shown(Mask(segmentation=[ring], area=math.pi * across * down, bbox=list(bbox)))
    near = SceneRegion("first example", False, [[ring]])
    far = SceneRegion("second example", False, [[_oval(x + across, y - down / 2, across, down)]])
    views = [
        SpotView([], None, version),
        MarkView(middle, [middle] if rules.mark_in_turn else None),
        BoxView(),
        SegmentView(middle, [], None, box),
        VerifyView(middle, mask, box),
        RecallView([mask], rules.follow_finds),
        NegativeView(rules.follow_finds),
        LookView([NamedMask(category.id, mask)] if category else [], [], version),
        SceneView(),
        ReviewView([near, far]),
        OrderView(near, far),
    ]
    return {view.stage: view for view in views}


def _oval(x: float, y: float, across: float, down: float) -> list[float]:
    angles = [math.radians(degrees) for degrees in range(0, 360, 20)]
    return [round(n, 2) for a in angles for n in (x + across * math.cos(a), y + down * math.sin(a))]
