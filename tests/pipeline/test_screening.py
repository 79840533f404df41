import pytest

from pipeline import screening
from pipeline.models import Answer, Question
from pipeline.quality.revocation import revoke
from pipeline.stages.messages import Point
from pipeline.tasks import catch_up
from tests.pipeline.cast import LEFT, RIGHT

STAGES = ("spot", "mark", "segment", "verify", "recall", "negative")


@pytest.mark.parametrize("done", range(len(STAGES) + 1))
def test_an_image_is_left_out_and_put_back_at_any_stage(cast, done):
    cast = cast(scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [LEFT]}])
    project, image = cast.project, cast.project.images.get(name="0.png")
    if done:
        cast.work(*STAGES[:done])
    held = [(person, task) for person in cast.people if (task := person.task())]
    answers = Answer.objects.count()

    assert screening.leave_out(project, [image.pk]) == 1
    assert screening.leave_out(project, [image.pk]) == 0
    cast.check()
    for person, task in held:
        person.submit(task, cast.right_answer(task))
    assert Answer.objects.count() == answers + len(held)
    on_image = Answer.objects.filter(question__sheet__image=image)
    answers = on_image.count()
    cast.work().check()
    assert on_image.count() == answers
    assert not project.questions.filter(state__in=Question.UNSETTLED).exists()
    assert cast.masks().count() == 1

    screening.put_back(project, image.pk)
    cast.check()
    cast.work()
    assert cast.masks().count() == 3
    assert cast.pair("dog").exhaustive


def test_a_flag_waits_for_the_image_to_come_back(cast):
    cast = cast()
    cast.people[0].flags(cast.people[0].task())
    flagged, image = cast.project.questions.filter(state="flagged"), cast.project.images.get()
    screening.leave_out(cast.project, [image.pk])
    assert not flagged.exists()
    screening.put_back(cast.project, image.pk)
    assert flagged.count() == 1


def test_questions_on_a_scene_that_was_revoked_meanwhile_do_not_come_back(cast):
    cast = cast(scenes=[{"cup": [LEFT], "plate": [Point(50, 50)]}], workflow="amodal").work("scene", "review")
    image = cast.project.images.get()
    screening.leave_out(cast.project, [image.pk])
    revoke(cast.question("scene").answers.get().member)
    catch_up(cast.project)

    screening.put_back(cast.project, image.pk)
    assert [question.stage for question in cast.project.questions.filter(state="open")] == ["scene"]
