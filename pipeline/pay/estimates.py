"""How much work an image takes: assumed at first, then measured."""

from django.db.models import Exists, OuterRef, Q, Sum
from msgspec import Struct

from annotation.models import Sheet
from pipeline import figures
from pipeline.models import Answer, Project, Surveyed
from pipeline.pay.rates import rate_of

# An assumption, for all the workers of one run together.
SPOTTING_RUN_SECONDS = 50
# Per answer. An outline is COCO's figure and a yes or no Open Images'. The others are assumed.
SECONDS = {
    "spot": SPOTTING_RUN_SECONDS,
    "mark": 10,
    "box": 20,
    "segment": 79,
    "verify": 3.5,
    "recall": 6,
    "negative": 3.5,
    "look": 20,
    "scene": 900,
    "review": 90,
    "order": 3.5,
}
# Per image, a little over LVIS's means.
OBJECTS, CATEGORIES, SALIENT_OBJECTS = 12, 4, 3
# Allows for outlines and scenes that are sent back.
ROUNDS = 1.3
# The assumption counts for as much as this many measured images.
ASSUMED_IMAGES = 3


class Work(Struct):
    """All work so far by stage, gold and training included, and how many images it has finished."""

    answers: dict[str, int]
    seconds: dict[str, float]
    earned: dict[str, int]
    images: int


def count_work(project: Project) -> Work:
    stages = project.hours.values_list("stage").annotate(Sum("answers"), Sum("seconds"), Sum("earned"))
    # An image that queues again for a vocabulary pass was finished before. One from a survey was not.
    again = Q(status=Sheet.Status.WAITING, searched_through__gt=0) & ~Exists(
        Surveyed.objects.filter(sheet=OuterRef("pk"))
    )
    by_crowd = Answer.objects.filter(question__sheet=OuterRef("pk"), question__for_leads=False)
    return Work(
        answers={stage: answers for stage, answers, _, _ in stages},
        seconds={stage: seconds for stage, _, seconds, _ in stages},
        earned={stage: earned for stage, _, _, earned in stages},
        images=project.sheets.filter(Q(status=Sheet.Status.FINISHED) | again, Exists(by_crowd)).count(),
    )


def assumed_answers(project: Project) -> dict[str, float]:
    """Per image, by stage."""
    rules = project.rules
    outlines = (SALIENT_OBJECTS if project.workflow == "salient" else OBJECTS) * ROUNDS
    answers = {
        "spot": rules.spot_runs * (rules.spot_workers + 1),
        "mark": CATEGORIES * rules.mark_workers,
        "box": rules.box_workers,
        "segment": outlines,
        "verify": outlines * rules.verify_approvals,
        "recall": CATEGORIES * rules.recall_agreeing,
        "negative": CATEGORIES * rules.negative_votes,
        "look": rules.last_look,
        "scene": ROUNDS,
        "review": ROUNDS * rules.review_approvals,
        "order": OBJECTS * rules.order_votes,
    }
    return {stage: answers[stage] for stage in project.stage_names}


class Prices:
    """What work is expected to cost at the rate in force, before fees."""

    def __init__(self, project: Project) -> None:
        counted = figures.latest(project, count_work)
        self.work = counted.value if counted else Work({}, {}, {}, 0)
        self.rate, self.assumed = rate_of(project), assumed_answers(project)

    def answer(self, stage: str) -> float:
        seconds = self.work.seconds.get(stage, 0) + SECONDS[stage]
        return self.rate.total({stage: 1}, seconds / (self.work.answers.get(stage, 0) + 1))

    def image(self) -> float:
        """Work on unfinished images is charged to the finished ones, which errs on the high side."""
        guess = sum(answers * self.answer(stage) for stage, answers in self.assumed.items())
        if not self.work.images:
            return guess
        measured = self.rate.total(self.work.answers, sum(self.work.seconds.values()))
        return (measured + ASSUMED_IMAGES * guess) / (self.work.images + ASSUMED_IMAGES)
