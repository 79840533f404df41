"""Taking in a worker's answers, skips and flags."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.utils import timezone

from annotation.errors import InputError
from pipeline.database import sql
from pipeline.engine import gold
from pipeline.engine.desk import Desk
from pipeline.engine.leases import share_questions
from pipeline.engine.messages import Lesson, Submission, WorkRequest
from pipeline.engine.settling import settle
from pipeline.models import Answer, Assignment, Member, Project, Question
from pipeline.quality.routes import pause_reason, route_of
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage, Vote
from pipeline.stages.votes import votes_on

State = Assignment.State


class AnswerConflictError(Exception):
    pass


def hand_in(desk: Desk, request: WorkRequest) -> list[Lesson]:
    """Returns the lessons of any practice tasks."""
    _pass_over(desk, request)
    groups = defaultdict(list)
    for submission in _new_submissions(desk, request.answers):
        question = desk.assignments[submission.assignment].question
        groups[question.stage, question.for_leads].append(submission)
    lessons = []
    for index, ((name, for_leads), submissions) in enumerate(groups.items()):
        if index:
            # One stage's decisions can withdraw another's questions.
            desk.load()
        project = desk.member.project.as_author() if for_leads else desk.member.project
        lessons += _take_answers(desk, project, STAGES[name], submissions)
    return lessons


def _pass_over(desk: Desk, request: WorkRequest) -> None:
    """End the leases that were skipped or flagged, and those whose questions no longer need them."""
    ended = []
    for assignment in (desk.assignments[id] for id in request.skips):
        if assignment.state == State.LEASED:
            desk.end(assignment, State.SKIPPED)
            ended.append(assignment)
    for flag in request.flags:
        assignment = desk.assignments[flag.assignment]
        if assignment.state in (State.LEASED, State.EXPIRED):
            desk.end(assignment, State.FLAGGED)
            assignment.note = flag.reason
            if assignment.question.state == Question.State.OPEN:
                assignment.question.state = Question.State.FLAGGED
            ended.append(assignment)
    for assignment in ended:
        if assignment.question.state == Question.State.GOLD:
            gold.note_pass(desk.member, assignment)
    for lease in desk.leases:
        # Like a skip, or asking again would show which were gold: only real tasks would come straight back.
        if lease.id in request.give_back and lease.purpose in (
            Assignment.Purpose.WORK,
            Assignment.Purpose.CHECK,
        ):
            desk.end(lease, State.SKIPPED)
            ended.append(lease)
        elif (
            lease.question.state not in (Question.State.OPEN, Question.State.GOLD)
            and lease.id not in desk.named
        ):
            desk.end(lease, State.EXPIRED)
            ended.append(lease)
    sql.save(share_questions(ended))


def _new_submissions(desk: Desk, submissions: Sequence[Submission]) -> list[Submission]:
    """Leave out what has been saved before. A resend must be the same answer."""
    resent = {
        each.assignment: each
        for each in submissions
        if desk.assignments[each.assignment].state == State.ANSWERED
    }
    if resent:
        for id, content in Answer.objects.filter(assignment__in=resent).values_list("assignment", "content"):
            answer = resent[id].answer
            if content["stage"] != answer.stage or msgspec.convert(content, type(answer)) != answer:
                raise AnswerConflictError(f"Assignment {id} already has a different answer.")
    return [each for each in submissions if each.assignment not in resent]


def _take_answers(
    desk: Desk, project: Project, stage: AnyStage, submissions: Sequence[Submission]
) -> list[Lesson]:
    member, now = desk.member, timezone.now()
    given = [(desk.assignments[each.assignment], each) for each in submissions]
    for assignment, submission in given:
        if not isinstance(submission.answer, stage.answer_type):
            raise InputError(f"Assignment {assignment.id} needs an answer for the stage “{stage.name}”.")
    gold.attach_gold([assignment.question for assignment, _ in given])
    stage.check(project, [(assignment.question, each.answer) for assignment, each in given])

    work = [assignment for assignment, _ in given if assignment.purpose == Assignment.Purpose.WORK]
    any_late = any(assignment.blocks is None for assignment in work)
    questions = share_questions(work + _make_way_for_late(desk, work))
    votes = votes_on(stage, questions)
    route = route_of(member, stage)
    answers, lessons = [], []
    for assignment, submission in given:
        answer = Answer(
            assignment_id=assignment.id,
            question_id=assignment.question_id,
            member_id=member.id,
            content=msgspec.to_builtins(submission.answer),
            counted=_counts(member, stage, assignment, submission),
            weight=route.weight_of(stage.is_easy(submission.answer)),
            seconds=submission.seconds
            if project.simulated
            else min(submission.seconds, max((now - assignment.leased_at).total_seconds(), 0)),
            created_at=now,
        )
        answers.append(answer)
        desk.end(assignment, State.ANSWERED)
        if assignment.purpose == Assignment.Purpose.WORK:
            assignment.blocks = assignment.question.topic if answer.counted else None
            assignment.question.counted += answer.counted
            continue
        lesson = gold.mark(stage, assignment, submission.answer)
        answer.right, assignment.to_tally = lesson.right, assignment.purpose != Assignment.Purpose.TRAINING
        if assignment.purpose == Assignment.Purpose.TRAINING:
            lessons.append(lesson)
    sql.save(answers)
    if any_late:
        # The claim that follows must see that their turn has been used.
        desk.save()

    heard = []
    for answer, (assignment, submission) in zip(answers, given, strict=True):
        if answer.counted:
            votes[answer.question_id].append(
                Vote(submission.answer, answer.id, member.id, answer.weight, turn=assignment.answers_shown)
            )
            heard.append((assignment.question, submission.answer))
    stage.hear(project, heard)
    settle(project, stage, questions, votes)
    return lessons


def _counts(member: Member, stage: AnyStage, assignment: Assignment, submission: Submission) -> bool:
    question, answer = assignment.question, submission.answer
    superseded = (assignment.category_shown != question.category_id and stage.denies_category(answer)) or (
        assignment.answers_shown != question.counted and stage.is_in_turn(answer)
    )
    needed = question.state in Question.UNSETTLED and question.wanted > 0
    return needed and assignment.blocks is not None and not superseded and not pause_reason(member, stage)


def _make_way_for_late(desk: Desk, answering: Sequence[Assignment]) -> list[Assignment]:
    """Give the worker's turn on a topic back to an assignment that lost it, unless they have used it since.

    Returns the live leases that had to go for that.
    """
    late = [assignment for assignment in answering if assignment.blocks is None]
    if not late:
        return []
    desk.save()
    turns = desk.member.assignments.filter(blocks__in=[assignment.question.topic for assignment in late])
    used = set(turns.filter(state=State.ANSWERED).values_list("blocks", flat=True))
    used |= {assignment.blocks for assignment in answering}
    regained = set()
    for assignment in late:
        topic = assignment.question.topic
        if topic not in used and topic not in regained:
            assignment.blocks = topic
            regained.add(topic)
    displaced = [lease for lease in desk.leases if lease.blocks in regained]
    for lease in displaced:
        desk.end(lease, State.EXPIRED)
    for assignment in desk.assignments.values():
        if assignment.blocks in regained and assignment not in late:
            assignment.blocks = None
    turns.filter(blocks__in=regained).update(blocks=None)
    return displaced
