"""What an image costs: modelled at first, then measured."""

from django.db.models import Exists, OuterRef, Q, Sum
from msgspec import Struct

from annotation.models import Sheet
from pipeline.background import figures
from pipeline.models import Member, Project, Question, Surveyed
from pipeline.pay.rates import rate_of
from pipeline.planning import expected_work

# The assumption counts for as much as this many measured images.
ASSUMED_IMAGES = 3


class Work(Struct):
    """All work so far by stage, gold and training included, and how many images it has finished."""

    answers: dict[str, int]
    seconds: dict[str, float]
    earned: dict[str, int]
    # Without the time of leads, who earn nothing.
    crowd_seconds: dict[str, float]
    images: int


def count_work(project: Project) -> Work:
    as_worker = Q(member__role=Member.Role.WORKER) | Q(earned__gt=0)
    stages = project.hours.values_list("stage").annotate(
        Sum("answers"), Sum("seconds"), Sum("earned"), crowd=Sum("seconds", filter=as_worker, default=0)
    )
    # An image that queues again for a vocabulary pass was finished before. One from a survey was not.
    again = Q(status=Sheet.Status.WAITING, searched_through__gt=0) & ~Exists(
        Surveyed.objects.filter(sheet=OuterRef("pk"))
    )
    by_crowd = Question.objects.filter(sheet=OuterRef("pk"), for_leads=False, counted__gt=0)
    return Work(
        answers={stage: answers for stage, answers, *_ in stages},
        seconds={stage: seconds for stage, _, seconds, *_ in stages},
        earned={stage: earned for stage, *_, earned, _ in stages},
        crowd_seconds={stage: seconds for stage, *_, seconds in stages},
        images=project.sheets.filter(Q(status=Sheet.Status.FINISHED) | again, Exists(by_crowd)).count(),
    )


class Prices:
    """What work is expected to cost at the rate in force, before fees."""

    def __init__(self, project: Project) -> None:
        counted = figures.latest(project, count_work)
        self.work = counted.value if counted else Work({}, {}, {}, {}, 0)
        self.rate, self.assumed = rate_of(project), expected_work(project)

    def answer(self, stage: str) -> float:
        seconds = self.work.seconds.get(stage, 0) + self.assumed[stage].seconds_each
        return self.rate.total({stage: 1}, seconds / (self.work.answers.get(stage, 0) + 1))

    def image(self) -> float:
        """Work on unfinished images is charged to the finished ones, which errs on the high side."""
        guess = sum(each.answers * self.answer(stage) for stage, each in self.assumed.items())
        if not self.work.images:
            return guess
        measured = self.rate.total(self.work.answers, sum(self.work.seconds.values()))
        return (measured + ASSUMED_IMAGES * guess) / (self.work.images + ASSUMED_IMAGES)
