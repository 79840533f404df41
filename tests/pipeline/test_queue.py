from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.errors import InputError
from pipeline.dashboard.progress import progress
from pipeline.engine import claiming
from pipeline.engine.desk import UnknownAssignmentError
from pipeline.engine.messages import Submission
from pipeline.engine.submitting import AnswerConflictError
from pipeline.models import Answer, Assignment, Member
from pipeline.oversight import flags
from pipeline.pay.changes import set_rate
from pipeline.pay.ledger import account_of
from pipeline.projects import configure, remove
from pipeline.stages.messages import Point
from pipeline.vocabulary.categories import order_pass
from tests.pipeline.cast import APPROVE, LEFT, REJECT, RIGHT, Person, outline, stage_of


def test_two_workers_get_different_questions_and_a_third_waits(cast):
    crowd = cast("team", people=3, scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    one, two, three = crowd.people

    assert {one.task().view.marked, two.task().view.marked} == {LEFT, RIGHT}
    assert three.idle() == "wait"
    crowd.expire_leases()
    assert three.task().view.marked == LEFT


def test_a_lease_that_ran_out_comes_round_even_with_no_background_worker(cast):
    crowd = cast("team")
    one, two = crowd.people
    one.task()
    one.member.assignments.update(expires_at=crowd.project.created_at)
    assert stage_of(two.task()) == "spot"


def test_asking_again_gives_the_same_task(cast):
    person = cast("team", scenes=[{}, {}]).people[0]
    assert person.task().assignment == person.task().assignment


def test_the_request_that_saves_an_answer_returns_the_next_task(cast):
    crowd = cast("solo")
    [person] = crowd.people
    task = person.task()
    reply = person.send(answers=[Submission(task.assignment, crowd.spots(dog=LEFT))])
    assert (reply.saved, stage_of(reply.tasks[0])) == ([task.assignment], "mark")


def test_a_resend_counts_once_and_a_different_one_is_a_conflict(cast):
    crowd = cast("team").work("spot", "mark")
    person = crowd.people[0]
    task = person.answers("segment", outline(LEFT))

    assert person.submit(task, outline(LEFT)).saved == [task.assignment]
    assert crowd.masks("pending").count() == 1
    for different in (outline(LEFT, 11), APPROVE):
        with pytest.raises(AnswerConflictError):
            person.submit(task, different)


def test_nobody_answers_another_workers_assignment(cast):
    crowd = cast("team")
    with pytest.raises(UnknownAssignmentError):
        crowd.people[1].submit(crowd.people[0].task(), crowd.spots())


def test_a_late_answer_is_used_if_still_needed_and_otherwise_only_credited(cast):
    crowd = cast("team").work("spot", "mark")
    slow, quick = crowd.people
    set_rate(crowd.project, per_answer=dict.fromkeys(crowd.project.stage_names, "0.01"))
    leases = []
    for person in (slow, quick):
        leases.append(person.task())
        crowd.expire_leases()
    first, second = leases

    slow.submit(first, outline(LEFT))
    quick.submit(second, outline(LEFT, 12))

    assert list(crowd.question("segment").answers.order_by("id").values_list("counted", flat=True)) == [
        True,
        False,
    ]
    assert crowd.masks("pending").get().area == 400
    assert [account_of(person.member).earned for person in (slow, quick)] == [10_000, 10_000]


@pytest.mark.parametrize("late_first", [True, False])
def test_two_leases_on_one_question_give_one_counted_answer(cast, late_first):
    crowd = cast("paper").work("spot", "mark", "segment")
    judge = next(person for person in crowd.people if person.task("verify"))
    old = judge.task()
    crowd.expire_leases()
    new = judge.task()

    for task in (old, new) if late_first else (new, old):
        judge.submit(task, REJECT)
    assert crowd.question("verify").counted == 1


def test_a_skipped_task_goes_to_others_and_returns_when_nothing_else_is_left(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    [person] = crowd.people
    [other] = person.send(skips=[person.task().assignment]).tasks
    assert other.view.marked == RIGHT

    person.submit(other, outline(RIGHT))
    again = person.task()
    assert again.view.marked == LEFT
    assert "skipped" in person.send(skips=[again.assignment]).idle.message


def test_a_flagged_task_waits_for_the_lead(cast):
    crowd = cast("team").work("spot", "mark")
    one, two = crowd.people
    one.flags(one.task(), "Too dark")
    assert (two.idle(), crowd.work().masks().count()) == ("wait", 0)
    [question] = flags.flagged(crowd.project)
    assert question.flags[0].note == "Too dark"

    flags.send_back(question)
    two.flags(two.task())
    flags.give_up(question)

    assert crowd.pair().exhaustive is False
    assert crowd.work().people[0].idle() == "done"


def test_giving_up_on_spotting_claims_nothing_about_the_image(cast):
    crowd = cast("solo", scenes=[{}, {"dog": [LEFT]}])
    crowd.people[0].flags(crowd.people[0].task())
    flags.give_up(flags.flagged(crowd.project).get())
    assert crowd.work().negatives() == set()
    assert crowd.project.sheets.first().searched_through == 0


def test_a_paused_project_takes_answers_but_gives_no_task(cast):
    crowd = cast("solo")
    [person] = crowd.people
    task = person.task()
    configure(crowd.project, paused=True)

    reply = person.send(answers=[Submission(task.assignment, crowd.spots(dog=LEFT))])
    assert (reply.saved, reply.tasks, reply.idle.reason) == ([task.assignment], [], "paused")
    configure(crowd.project, paused=False)
    assert stage_of(person.task()) == "mark"


def test_an_empty_project_says_what_it_lacks(cast):
    assert "images" in cast("solo", scenes=[]).people[0].send().idle.message


def test_started_images_are_finished_before_others_start(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT]}] * 2)
    [person] = crowd.people
    stages = []
    while task := person.task():
        stages.append(stage_of(task))
        person.submit(task, crowd.right_answer(task))
    assert stages == ["spot", "mark", "segment", "recall"] * 2


def test_a_bounded_number_of_images_is_in_progress(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT]}] * 9, images_per_worker=2).work("spot")
    assert progress(crowd.project).images_in_progress == 4


def test_too_small_a_crew_is_told_which_stage_lacks_whom(cast):
    crowd = cast("paper", people=4).work()
    lacks = {stage.stage: stage.lacks for stage in progress(crowd.project).stages if stage.lacks}
    assert list(lacks) == ["spot"]
    assert "2 more workers" in lacks["spot"]

    crowd.people += [Person(crowd.project), Person(crowd.project)]
    assert progress(crowd.work().project).done


@pytest.mark.parametrize("stages", [["spot"], ["spot", "mark"], ["spot", "mark", "segment"]])
@pytest.mark.parametrize("people", [1, 3, 6])
def test_changing_to_rules_for_a_smaller_crew_loses_nothing(cast, people, stages):
    crowd = cast("paper", people=people).work(*stages)
    for person in crowd.people[1:]:
        remove(person.member)
    del crowd.people[1:]
    configure(crowd.project, rules="solo")

    assert crowd.work().masks().count() == 1
    assert progress(crowd.project).done


def test_a_removed_worker_gets_nothing_and_their_task_goes_on(cast):
    gone, staying = cast("team").people
    gone.task()
    remove(gone.member)
    with pytest.raises(Member.DoesNotExist):
        gone.task()
    assert staying.task()


def statements(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return sum(not query["sql"].startswith(("SAVEPOINT", "RELEASE", "PREPARE", "SET")) for query in queries)


@pytest.mark.parametrize("stage", ["spot", "mark", "segment", "verify", "recall", "negative"])
def test_statements_do_not_grow_with_the_list(cast, stage, monkeypatch):
    # Moving a cursor takes a statement too, and the sheets' ids decide when it is moved.
    monkeypatch.setattr(claiming, "CURSOR_STRIDE", 10**9)
    earlier = ["spot", "mark", "segment", "verify", "recall", "negative"]
    counts = []
    for size in (2, 8):
        crowd = cast("team", people=20, scenes=[{"dog": [LEFT]}] * 10 + [{}] * 10)
        person = crowd.people.pop()
        if stage == "spot":
            person.task()
        else:
            crowd.work(*earlier[: earlier.index(stage)])
        tasks = person.send(want=size, stage=stage).tasks
        answers = [Submission(task.assignment, crowd.right_answer(task)) for task in tasks]
        assert len(answers) == size
        counts.append(statements(lambda: person.send(answers=answers, want=2, stage=stage)))  # noqa: B023
    assert counts[0] == counts[1]


def test_an_outline_and_the_next_task_take_few_statements(cast):
    crowd = cast("paper", scenes=[{"dog": [Point(x, 50) for x in (30, 70, 110)]}]).work("spot", "mark")
    person = crowd.people[0]
    person.member.cursors = {"segment": (crowd.pair().sheet_id, 2**40)}
    person.member.save()
    answers = [Submission(person.task().assignment, outline(LEFT))]
    assert statements(lambda: person.send(answers=answers)) <= 10


def test_a_cursor_comes_round_again_for_reopened_questions(cast, monkeypatch):
    monkeypatch.setattr(claiming, "CURSOR_LAG", 1)
    monkeypatch.setattr(claiming, "CURSOR_STRIDE", 4)
    crowd = cast("solo", people=6, scenes=[{}] * 6)
    slow, quick, *_ = crowd.people
    slow.task()
    for _ in range(5):
        quick.answers("spot", crowd.spots())
    assert Member.objects.get(pk=quick.member.pk).cursors["spot"][0] > crowd.project.sheets.first().id

    crowd.expire_leases()
    assert quick.task()


def test_the_database_refuses_a_second_turn_or_a_second_counted_answer(cast):
    crowd = cast("paper")
    first = Assignment.objects.get(id=crowd.people[0].answers("spot", crowd.spots()).assignment)
    twin = {"question": first.question, "member": first.member}

    with pytest.raises(IntegrityError), transaction.atomic():
        Assignment.objects.create(**twin, blocks=first.blocks, expires_at=first.expires_at)
    with pytest.raises(IntegrityError), transaction.atomic():
        Answer.objects.create(**twin, assignment=first, content={}, counted=False, seconds=0)
    with pytest.raises(IntegrityError), transaction.atomic():
        other = Assignment.objects.create(**twin, id=uuid4(), expires_at=first.expires_at)
        Answer.objects.create(**twin, assignment=other, content={}, counted=True, seconds=0)


def test_an_image_whose_spotting_was_given_up_can_be_searched_again(cast):
    crowd = cast("solo")
    crowd.people[0].flags(crowd.people[0].task())
    flags.give_up(flags.flagged(crowd.project).get())
    assert order_pass(crowd.project) == 1
    assert crowd.work().masks().count() == 1


def test_a_redraw_that_nobody_else_takes_returns_to_its_author(cast):
    crowd = cast("team", people=3).work("spot", "mark")
    drawer, judge, _absent = crowd.people
    drawer.answers("segment", outline(LEFT))
    judge.answers("verify", REJECT)
    assert drawer.task() is None

    crowd.project.questions.update(opened_at=timezone.now() - timedelta(hours=1))
    assert drawer.task().view.rejected


def test_the_smallest_size_cannot_be_lowered_under_work_that_relied_on_it(cast):
    crowd = cast("solo")
    configure(crowd.project, smallest_object=100)
    configure(crowd.project, smallest_object=10)
    crowd.work("spot")
    with pytest.raises(InputError, match="cannot be lowered"):
        configure(crowd.project, smallest_object=0)


def test_a_late_answer_is_not_followed_by_the_same_question(cast):
    crowd = cast("paper").work("spot")
    person = crowd.people[0]
    task = person.task("mark")
    crowd.expire_leases()
    assert (
        person.send(answers=[Submission(task.assignment, crowd.right_answer(task))], stage="mark").tasks == []
    )
