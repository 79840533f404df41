from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from pipeline.background import figures, jobs
from pipeline.models import Account, Answer, Assignment, Hour, Project
from pipeline.pay.ledger import post_answers


def repost(project):
    Account.objects.all().delete()
    Hour.objects.all().delete()
    post_answers(project)


def test_each_answer_is_posted_once_at_the_rate_of_its_time(cast):
    crowd = cast("team").work("spot")
    crowd.project.rates.create(per_answer={"spot": 900, "mark": 70, "segment": 5})
    post_answers(crowd.work().project)
    post_answers(crowd.project)
    for totals in (Account, Hour):
        assert sum(each.answers for each in totals.objects.all()) == Answer.objects.count()
        assert sum(each.earned for each in totals.objects.all()) == 75


def test_tasks_held_side_by_side_cannot_claim_the_same_time_twice(cast):
    project = cast("solo").work().project
    now = timezone.now()
    Assignment.objects.update(leased_at=now - timedelta(minutes=1))
    Answer.objects.update(seconds=60, created_at=now)
    repost(project)
    assert Account.objects.get().seconds == pytest.approx(60)

    Answer.objects.update(seconds=F("seconds") / 60)
    repost(project)
    assert Account.objects.get().seconds == pytest.approx(Answer.objects.count())


def images_by_width(project: Project) -> dict[int, int]:
    return {image.width: project.images.count() for image in project.images.all()}


def test_a_large_project_is_counted_in_the_background_and_not_again_at_once(cast, monkeypatch):
    project = cast("solo").project
    exact = figures.latest(project, images_by_width)
    monkeypatch.setattr(figures, "SMALL_IMAGES", 0)
    assert figures.latest(project, images_by_width) is None
    assert figures.latest(project, images_by_width) is None
    assert jobs.due().filter(kind=figures.COUNT).count() == 1

    jobs.run_due()
    assert figures.latest(project, images_by_width).value == exact.value
    assert not jobs.due().exists()

    project.figures.update(value="of another shape")
    assert figures.latest(project, images_by_width) is None
    assert jobs.due().exists()
