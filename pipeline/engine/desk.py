"""What one request for work holds locked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from annotation.errors import InputError
from pipeline.database import sql
from pipeline.engine.leases import end_lease, share_questions
from pipeline.engine.messages import WorkRequest
from pipeline.models import Assignment, Member, Question
from pipeline.stages import STAGES


class UnknownAssignmentError(Exception):
    pass


@dataclass
class Desk:
    """A worker's live leases and the assignments that their request names, locked with their sheets."""

    member: Member
    named: Collection[UUID]
    # Whether the request touches only its own questions, so that others can share its images meanwhile.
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
    def last_question(self) -> Question | None:
        latest = max(self.assignments.values(), key=lambda each: each.leased_at, default=None)
        return latest.question if latest else None

    @property
    def leases(self) -> list[Assignment]:
        held = (each for each in self.assignments.values() if each.state == Assignment.State.LEASED)
        return sorted(held, key=lambda each: each.leased_at)


def open_desk(member: Member, request: WorkRequest) -> Desk:
    named = [*(each.assignment for each in request.answers), *(each.assignment for each in request.flags)]
    named += request.skips
    if len(set(named)) < len(named):
        raise InputError("The request names the same assignment twice.")
    rules = member.project.rules
    confined = all(STAGES[each.answer.stage].is_confined(each.answer, rules) for each in request.answers)
    desk = Desk(member, named, confined and member.role == Member.Role.WORKER)
    desk.load()
    return desk
