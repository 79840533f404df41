"""The one way in for workers, real or simulated: hand in finished tasks and get the next ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import msgspec
from django.db import transaction
from django.utils import timezone

from annotation.errors import InputError
from pipeline.assist.asking import is_offered
from pipeline.database import sql
from pipeline.engine.claiming import STAGE_ORDER, Demand, claim, forget_cursors, lease_time, open_up_untaken
from pipeline.engine.desk import Desk, open_desk
from pipeline.engine.gold import attach_gold
from pipeline.engine.idle import why_idle
from pipeline.engine.leases import expire_leases, forgive_skips
from pipeline.engine.messages import Task, TaskCategory, TaskImage, WorkReply, WorkRequest
from pipeline.engine.starting import start_images
from pipeline.engine.submitting import hand_in
from pipeline.marketplaces.studies import ENDED, Shift
from pipeline.models import Assignment, Member, Project, Question
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage
from pipeline.stages.messages import Message


def exchange(
    project_id: int, user_id: int, request: WorkRequest, on_new_answers: Callable[[], object] = lambda: None
) -> WorkReply:
    """Raises Member.DoesNotExist for anyone who is not an active member of the project."""
    saved = [each.assignment for each in request.answers]
    with transaction.atomic():
        member = sql.lock_member(project_id, user_id)
        if request.making_gold and member.role != Member.Role.LEAD:
            raise InputError("Only a lead can make gold.")
        desk = open_desk(member, request)
        any_new = any(desk.assignments[id].state != Assignment.State.ANSWERED for id in saved)
        lessons = hand_in(desk, request)
        if any_new:
            on_new_answers()
        shift = None
        if member.in_study and request.want:
            desk.save()
            shift = Shift.of(member)
            if shift.part.ending:
                return WorkReply(saved, [], ENDED, lessons)
        tasks = _tasks(member.project, _hand_out(desk, request))
    if request.want and not tasks and not member.project.paused:
        expired = expire_leases()
        tasks = _look_further(project_id, user_id, request, expired)
    idle = why_idle(member, request) if request.want and not tasks else None
    return WorkReply(saved, tasks, shift.note(idle) if shift else idle, lessons)


def _hand_out(desk: Desk, request: WorkRequest) -> list[Assignment]:
    """The leases that the worker holds, topped up to the number they want."""
    member = desk.member
    for lease in desk.leases:
        if lease.id in request.renew:
            lease.expires_at = timezone.now() + lease_time(member)
            desk.unsaved[lease.id] = lease
    if (member.project.paused and not request.making_gold) or not request.want:
        desk.save()
        return []
    if not member.works and not request.making_gold:
        member.works = True
        member.save(update_fields=["works"])
    held = [
        lease
        for lease in desk.leases
        if request.stage in (None, lease.question.stage) and lease.question.for_leads == request.making_gold
    ][: request.want]
    # Staying at one stage spares the worker a change of screen and of mind.
    recent = {assignment.question.stage for assignment in desk.assignments.values()}
    allowed = [
        name for name in STAGE_ORDER if name in member.project.stage_names and request.stage in (None, name)
    ]
    stages = sorted(allowed, key=lambda name: name not in recent)
    if held:
        stages = [held[-1].question.stage]
    if any(each.purpose != Assignment.Purpose.WORK for each in desk.unsaved.values()):
        # How far their training has come is read from the database.
        desk.save()
    demand = Demand(
        stages,
        request.want - len(held),
        request.making_gold,
        desk.last_question,
        request.gallery,
        held[-1].question if held else None,
    )
    new = claim(member, demand) if demand.count else []
    desk.save(new)
    return held + new


@transaction.atomic
def _look_further(project_id: int, user_id: int, request: WorkRequest, expired: int) -> list[Task]:
    """Try in turn: work that has come round again, new images, skipped tasks, and those kept for others."""
    member = sql.lock_member(project_id, user_id)
    plain = WorkRequest(
        want=request.want, stage=request.stage, gallery=request.gallery, making_gold=request.making_gold
    )
    just_passed = [*request.skips, *(flag.assignment for flag in request.flags)]
    ways: list[Callable[[], int]] = [
        lambda: forget_cursors(member) + expired,
        lambda: 0 if request.making_gold else start_images(member.project),
        lambda: forgive_skips(member, but=just_passed),
        lambda: open_up_untaken(member),
    ]
    for make_room in ways:
        if make_room() and (assignments := _hand_out(open_desk(member, plain), plain)):
            return _tasks(member.project, assignments)
    return []


def _tasks(project: Project, assignments: Sequence[Assignment]) -> list[Task]:
    groups = defaultdict(list)
    for question in (assignment.question for assignment in assignments):
        groups[question.stage, question.state == Question.State.GOLD, question.for_leads].append(question)
    views: dict[int, Message] = {}
    for (name, is_gold, for_leads), questions in groups.items():
        stage = STAGES[name]
        shown = (
            _gold_views(project, stage, questions)
            if is_gold
            else stage.show(project.as_author() if for_leads else project, questions)
        )
        views.update(zip((question.id for question in questions), shown, strict=True))
    tasks = []
    for assignment in assignments:
        image, category = assignment.question.sheet.image, assignment.question.category
        tasks.append(
            Task(
                assignment=assignment.id,
                expires_at=assignment.expires_at,
                image=TaskImage(f"/api/assignments/{assignment.id}/image/", image.width, image.height),
                category=TaskCategory.of(category) if category else None,
                smallest_object=project.smallest_object,
                view=views[assignment.question_id],
                training=assignment.purpose == Assignment.Purpose.TRAINING,
                assist=is_offered(project, assignment.question.stage),
            )
        )
    return tasks


def _gold_views(project: Project, stage: AnyStage, questions: Sequence[Question]) -> Sequence[Message]:
    attach_gold(questions)
    return stage.show_gold(
        project, [msgspec.convert(question.gold.view, stage.view_type) for question in questions]
    )
