"""The one way in for workers, real or simulated: hand in finished tasks and get the next ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from django.db import transaction
from django.utils import timezone

from pipeline import sql
from pipeline.engine.claiming import STAGE_ORDER, claim, forget_cursors, lease_time, return_to_author
from pipeline.engine.idle import why_idle
from pipeline.engine.leases import expire_leases, forgive_skips
from pipeline.engine.messages import Task, TaskCategory, TaskImage, WorkReply, WorkRequest
from pipeline.engine.starting import start_images
from pipeline.engine.submitting import Desk, hand_in, open_desk
from pipeline.models import Assignment, Project
from pipeline.stages import STAGES


def exchange(project_id: int, user_id: int, request: WorkRequest) -> WorkReply:
    """Raises Member.DoesNotExist for anyone who is not an active member of the project."""
    with transaction.atomic():
        member = sql.lock_member(project_id, user_id)
        desk = open_desk(member, request)
        hand_in(desk, request)
        tasks = _tasks(member.project, _hand_out(desk, request))
    if request.want and not tasks and not member.project.paused:
        expired = expire_leases()
        tasks = _look_further(project_id, user_id, request, expired)
    idle = why_idle(member, request.stage) if request.want and not tasks else None
    return WorkReply([each.assignment for each in request.answers], tasks, idle)


def _hand_out(desk: Desk, request: WorkRequest) -> list[Assignment]:
    """The leases that the worker holds, topped up to the number they want."""
    member = desk.member
    if member.project.paused or not request.want:
        desk.save()
        return []
    if not member.works:
        member.works = True
        member.save(update_fields=["works"])
    held = [lease for lease in desk.leases if request.stage in (None, lease.question.stage)][: request.want]
    renewed_until = timezone.now() + lease_time(member)
    for lease in held:
        lease.expires_at = renewed_until
        desk.unsaved[lease.id] = lease
    # Staying at one stage spares the worker a change of screen and of mind.
    recent = {assignment.question.stage for assignment in desk.assignments.values()}
    stages = [request.stage] if request.stage else sorted(STAGE_ORDER, key=lambda name: name not in recent)
    new = claim(member, stages, request.want - len(held)) if len(held) < request.want else []
    desk.save(new)
    return held + new


@transaction.atomic
def _look_further(project_id: int, user_id: int, request: WorkRequest, expired: int) -> list[Task]:
    """With nothing at hand, try in turn: work that has come round again, new images, and what the worker
    passed over or skipped.
    """
    member = sql.lock_member(project_id, user_id)
    plain = WorkRequest(want=request.want, stage=request.stage)
    just_passed = [*request.skips, *(flag.assignment for flag in request.flags)]
    ways: list[Callable[[], int]] = [
        lambda: forget_cursors(member) + expired,
        lambda: start_images(member.project),
        lambda: forgive_skips(member, but=just_passed),
        lambda: return_to_author(member),
    ]
    for make_room in ways:
        if make_room() and (assignments := _hand_out(open_desk(member, plain), plain)):
            return _tasks(member.project, assignments)
    return []


def _tasks(project: Project, assignments: Sequence[Assignment]) -> list[Task]:
    by_stage = defaultdict(list)
    for assignment in assignments:
        by_stage[assignment.question.stage].append(assignment.question)
    views = {
        question.id: view
        for name, questions in by_stage.items()
        for question, view in zip(questions, STAGES[name].show(project, questions), strict=True)
    }
    tasks = []
    for assignment in assignments:
        image, category = assignment.question.sheet.image, assignment.question.category
        tasks.append(
            Task(
                assignment=assignment.id,
                expires_at=assignment.expires_at,
                image=TaskImage(f"/api/assignments/{assignment.id}/image/", image.width, image.height),
                category=TaskCategory(category.id, category.name, category.synonyms, category.definition)
                if category
                else None,
                smallest_object=project.smallest_object,
                view=views[assignment.question_id],
            )
        )
    return tasks
