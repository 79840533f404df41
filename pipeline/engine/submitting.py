"""Taking in a worker's answers, skips and flags."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from uuid import UUID

import msgspec
from django.utils import timezone

from annotation.errors import InputError
from pipeline import sql
from pipeline.engine.leases import end_lease, share_questions
from pipeline.engine.messages import Submission, WorkRequest
from pipeline.engine.settling import post, settle
from pipeline.models import Answer, Assignment, Member, Question
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage, Vote
from pipeline.stages.votes import votes_on

State = Assignment.State


class UnknownAssignmentError(Exception):
    pass


class AnswerConflictError(Exception):
    pass


@dataclass
class Desk:
    """A worker's live leases and the assignments that their request names, locked with their sheets."""

    member: Member
    named: Collection[UUID]
    # Whether the request touches its own questions only, so that others can work on the same images
    # meanwhile.
    confined: bool
    assignments: dict[UUID, Assignment] = field(default_factory=dict)
    unsaved: dict[UUID, Assignment] = field(default_factory=dict)

    def load(self) -> None:
        self.save()
        rows = sql.lock_assignments(self.member, self.named, share_sheets=self.confined)
        share_questions(rows)
        self.assignments = {assignment.id: assignment for assignment in rows}
        if unknown := set(self.named) - set(self.assignments):
            raise UnknownAssignmentError(f"You have no assignment {unknown.pop()} in this project.")

    def save(self, new: Sequence[Assignment] = ()) -> None:
        sql.save([*self.unsaved.values(), *new])
        self.unsaved.clear()

    def end(self, assignment: Assignment, state: Assignment.State) -> None:
        end_lease(assignment, state)
        self.unsaved[assignment.id] = assignment

    @property
    def leases(self) -> list[Assignment]:
        held = (each for each in self.assignments.values() if each.state == State.LEASED)
        return sorted(held, key=lambda each: (each.leased_at, each.question.sheet_id, each.question_id))


def open_desk(member: Member, request: WorkRequest) -> Desk:
    named = [*(each.assignment for each in request.answers), *(each.assignment for each in request.flags)]
    named += request.skips
    if len(set(named)) < len(named):
        raise InputError("The request names the same assignment twice.")
    rules = member.project.rules
    confined = all(STAGES[each.answer.stage].is_confined(each.answer, rules) for each in request.answers)
    desk = Desk(member, named, confined)
    desk.load()
    return desk


def hand_in(desk: Desk, request: WorkRequest) -> None:
    _pass_over(desk, request)
    by_stage = defaultdict(list)
    for submission in _new_submissions(desk, request.answers):
        by_stage[desk.assignments[submission.assignment].question.stage].append(submission)
    for index, (name, submissions) in enumerate(by_stage.items()):
        if index:
            # One stage's decisions can withdraw another's questions.
            desk.load()
        _take_answers(desk, STAGES[name], submissions)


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
    for lease in desk.leases:
        if lease.question.state != Question.State.OPEN and lease.id not in desk.named:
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


def _take_answers(desk: Desk, stage: AnyStage, submissions: Sequence[Submission]) -> None:
    member, project, now = desk.member, desk.member.project, timezone.now()
    given = [(desk.assignments[each.assignment], each) for each in submissions]
    for assignment, submission in given:
        if not isinstance(submission.answer, stage.answer_type):
            raise InputError(f"Assignment {assignment.id} needs an answer for the stage “{stage.name}”.")
    stage.check(project, [(assignment.question, each.answer) for assignment, each in given])

    displaced = _make_way_for_late(desk, [assignment for assignment, _ in given])
    questions = share_questions([assignment for assignment, _ in given] + displaced)
    votes = votes_on(stage, questions)
    answers = []
    for assignment, submission in given:
        question = assignment.question
        counts = _counts(stage, assignment, submission)
        desk.end(assignment, State.ANSWERED)
        assignment.blocks = question.topic if counts else None
        question.counted += counts
        answers.append(
            Answer(
                assignment_id=assignment.id,
                question_id=question.id,
                member_id=member.id,
                content=msgspec.to_builtins(submission.answer),
                counted=counts,
                seconds=min(submission.seconds, (now - assignment.leased_at).total_seconds()),
                created_at=now,
            )
        )
    sql.save(answers)
    heard = []
    for answer, (assignment, submission) in zip(answers, given, strict=True):
        if answer.counted:
            votes[answer.question_id].append(Vote(submission.answer, answer.id, member.id))
            heard.append((assignment.question, submission.answer))
    post(project, stage.hear(project, heard))
    settle(project, stage, questions, votes)


def _counts(stage: AnyStage, assignment: Assignment, submission: Submission) -> bool:
    question = assignment.question
    if assignment.category_shown != question.category_id and stage.denies_category(submission.answer):
        return False
    return assignment.blocks is not None and question.state in Question.UNSETTLED and question.wanted > 0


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
