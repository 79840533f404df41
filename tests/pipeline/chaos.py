"""Answers and rulings that are valid but arbitrary."""

from django.contrib.auth.models import User

from pipeline.oversight import acts
from pipeline.stages.box import BoxAnswer
from pipeline.stages.drawn import Note, SceneAnswer
from pipeline.stages.look import LookAnswer
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Spot
from pipeline.stages.negative import NegativeAnswer
from pipeline.stages.order import OrderAnswer
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.review import ReviewAnswer
from pipeline.stages.segment import AlreadyOutlined, SegmentAnswer, WrongCategory
from tests.pipeline.cast import APPROVE, LEFT, MIDDLE, REJECT, RIGHT, box, outline, region, square, stage_of

PLACES = [LEFT, MIDDLE, RIGHT]


def any_answer(crowd, task, random):
    mostly = random.random() < 0.75
    match stage_of(task):
        case "spot":
            return crowd.spots(
                **{
                    name: random.choice(PLACES)
                    for name in random.sample(list(crowd.ids), random.randint(0, 2))
                }
            )
        case "box":
            return BoxAnswer([box(at) for at in random.sample(PLACES, random.choice([0, 2, 3]))])
        case "scene":
            return SceneAnswer(
                [
                    region(name, at, 40)
                    for name, at in zip("abc", random.sample(PLACES, random.randint(0, 3)), strict=False)
                ]
            )
        case "review":
            return ReviewAnswer(mostly, [] if mostly else [Note("Look again")])
        case "order":
            return OrderAnswer(random.choice(["first", "second", None]))
        case "look":
            return LookAnswer(
                [Spot(random.choice(list(crowd.ids.values())), random.choice(PLACES))] * (not mostly)
            )
        case "mark" if mostly and task.view.so_far is not None:
            return MarkAnswer(
                True,
                random.sample(PLACES, random.choice([0, 0, 2])),
                task.view.so_far[: random.choice([0, 0, 0, 2])],
            )
        case "mark":
            return (
                MarkAnswer(True, random.sample(PLACES, random.randint(0, 3))) if mostly else MarkAnswer(False)
            )
        case "segment" if random.random() < 0.6:
            return outline(random.choice(PLACES), crowd=random.random() < 0.1)
        case "segment" if task.view.others and random.random() < 0.5:
            return SegmentAnswer(AlreadyOutlined(task.view.others[0].label))
        case "segment":
            return SegmentAnswer(WrongCategory(random.choice([None, *crowd.ids.values()])))
        case "verify":
            return APPROVE if mostly else REJECT
        case "recall":
            return RecallAnswer(mostly, [] if mostly else random.sample(PLACES, random.randint(0, 2)))
        case "negative":
            return NegativeAnswer(not mostly, None if mostly else random.choice([None, *PLACES]))


def any_ruling(crowd, random):
    if not (instances := list(crowd.instances().filter(pair__category__retired=False))):
        return
    lead, _ = User.objects.get_or_create(username="lead")
    instance = random.choice(instances)
    masks = list(instance.masks.order_by("id"))
    match random.choice(["accept", "reject", "requeue", "correct"]):
        case "accept" if masks:
            acts.accept(crowd.project, lead, [random.choice(masks).id])
        case "reject":
            acts.reject(crowd.project, lead, [instance.id])
        case "requeue":
            acts.requeue(crowd.project, lead, [instance.id])
        case _:
            acts.correct(crowd.project, lead, instance.id, [[square(random.choice(PLACES), 11)]])
