"""A simulated worker who gives the visitor the benefit of the doubt: a photo holds more than its truth."""

from dataclasses import dataclass, replace

import msgspec
import shapely

from annotation import geometry
from annotation.measures import overlap
from pipeline.demo.reviews import kind_review
from pipeline.engine.messages import Submission, Task
from pipeline.models import Question
from pipeline.simulation.crowds import PERFECT
from pipeline.simulation.sight import objects_at
from pipeline.simulation.truth import Scene, TrueObject
from pipeline.simulation.worker import Timed, Worker
from pipeline.stages.box import BoxAnswer, BoxView
from pipeline.stages.mark import MarkAnswer, MarkView
from pipeline.stages.messages import Point, Spot
from pipeline.stages.order import OrderAnswer, OrderView
from pipeline.stages.review import ReviewView
from pipeline.stages.scene import SceneView
from pipeline.stages.segment import SegmentView
from pipeline.stages.spot import SpotAnswer, SpotView
from pipeline.stages.verify import VerifyAnswer, VerifyView

# Some first outlines are flawed, so that the visitor has masks to reject.
HASTY, HASTY_SHARE = replace(PERFECT, name="hasty", draws_well=0.001), 0.3
UNEVEN = replace(PERFECT, name="uneven", draws_well=0.7)
# Both outlines are grown by a few pixels before they are compared, or thin objects would be too hard.
SLACK, DECENT_IOU = 3, 0.7
# An outline of an unknown object is plainly bad if it is a speck, or nearly the whole photo.
FEWEST_PIXELS, LARGEST_SHARE = 25, 0.9


class PhotoScene(Scene):
    """A scene that may hold objects besides those listed."""


@dataclass
class Colleague(Worker):
    def answer(self, task: Task, scene: Scene) -> Submission:
        submission = super().answer(task, scene)
        question = Question.objects.select_related("author__user").get(assignments=task.assignment)
        # Only people's accounts are active.
        by_a_person = question.author is not None and question.author.user.is_active
        match task.view, submission.answer, scene:
            case SpotView() as view, SpotAnswer() as own, PhotoScene():
                submission.answer = _second_spots(view, own, question)
            case MarkView() as view, MarkAnswer() as own, PhotoScene():
                submission.answer = _second_marks(view, own, question, scene)
            case VerifyView() as view, VerifyAnswer(), _ if by_a_person and _is_decent(view, question, scene):
                submission.answer = VerifyAnswer(True)
            case BoxView(), _, PhotoScene() if first := _first_answer(question):
                submission.answer = msgspec.convert(first, BoxAnswer)
            case SceneView(notes=[]), _, _ if self.random.random() < HASTY_SHARE:
                submission = Worker.answer(replace(self, skill=UNEVEN), task, scene)
            case ReviewView() as view, _, _ if by_a_person:
                submission.answer = kind_review(view, scene)
            case OrderView(), _, PhotoScene():
                submission.answer = OrderAnswer(None)
        return submission

    def segment(self, view: SegmentView, scene: Scene, category: int) -> Timed:
        hasty = not view.rejected and self.random.random() < HASTY_SHARE
        return Worker.segment(replace(self, skill=HASTY) if hasty else self, view, scene, category)


def _second_spots(view: SpotView, own: SpotAnswer, question: Question) -> SpotAnswer:
    """Also find whatever anybody else has."""
    known = [spot.category for spot in (*view.spotted, *own.spots)]
    others = question.sheet.pairs.exclude(category__in=known)
    return SpotAnswer([*own.spots, *(Spot(pair.category_id, Point(pair.x, pair.y)) for pair in others)])


def _second_marks(view: MarkView, own: MarkAnswer, question: Question, scene: Scene) -> MarkAnswer:
    """Also mark the unknown objects that the first to answer did."""
    if view.so_far is not None:
        return MarkAnswer(True, own.points, [p for p in own.disputed or [] if _known_at(p, question, scene)])
    content = _first_answer(question)
    first = msgspec.convert(content, MarkAnswer) if content else MarkAnswer(True, [view.spotted])
    if not own.fits:
        return first
    unknown = [point for point in first.points if not _known_at(point, question, scene)]
    return MarkAnswer(True, [*own.points, *unknown])


def _first_answer(question: Question) -> object:
    return question.answers.order_by("id").values_list("content", flat=True).first()


def _is_decent(view: VerifyView, question: Question, scene: Scene) -> bool:
    drawn = geometry.to_shapely(view.mask.rings)
    if known := _known_at(view.marked, question, scene):
        return any(overlap(drawn.buffer(SLACK), each.shape.buffer(SLACK)) >= DECENT_IOU for each in known)
    on_the_mark = drawn.distance(shapely.Point(view.marked.x, view.marked.y)) <= SLACK
    return bool(on_the_mark and FEWEST_PIXELS <= drawn.area <= LARGEST_SHARE * scene.frame.area)


def _known_at(point: Point, question: Question, scene: Scene) -> list[TrueObject]:
    return objects_at(point, scene.ordinary(question.category_id or 0))
