"""Creating and configuring a project, and changing its crew."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotation.errors import InputError
from annotation.models import Replica
from pipeline.background import jobs
from pipeline.engine.leases import release
from pipeline.engine.redeciding import redecide
from pipeline.gold.pool import retire_smaller_than
from pipeline.models import Job, Member, Project
from pipeline.rules import DEFAULT_RULES, rules_named
from pipeline.sampling import sample_soon
from pipeline.stages import first_stage
from pipeline.workflows import WORKFLOWS

LONGEST_NAME = 100


def create_project(
    name: str, *, workflow: str = "lvis", rules: str = DEFAULT_RULES, simulated: bool = False, seed: int = 0
) -> Project:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A project’s name needs 1 to {LONGEST_NAME} printable characters.")
    if workflow not in WORKFLOWS:
        raise InputError(f"There is no workflow named “{workflow}”. Choose from {', '.join(WORKFLOWS)}.")
    rules_named(rules, {})
    try:
        with transaction.atomic():
            project = Project.objects.create(
                name=name, workflow=workflow, rules_name=rules, simulated=simulated, seed=seed
            )
            Replica.objects.create(dataset=project, name="main", exported=True)
            first_stage(project).prepare(project)
    except IntegrityError as error:
        raise InputError(f"A project named “{name}” already exists.") from error
    return project


@transaction.atomic
def configure(
    project: Project,
    *,
    rules: str | None = None,
    thresholds: Mapping[str, Any] | None = None,
    paused: bool | None = None,
    smallest_object: int | None = None,
) -> None:
    """Change what is given.

    New rules drop the old thresholds, and apply to every question not yet settled.
    """
    if (
        smallest_object is not None
        and smallest_object < project.smallest_object
        and project.questions.filter(counted__gt=0).exists()
    ):
        raise InputError(
            f"The smallest size cannot be lowered: workers have passed over objects under "
            f"{project.smallest_object} pixels, so finished images would be called complete without them."
        )
    if smallest_object is not None and smallest_object > project.smallest_object:
        retire_smaller_than(project, smallest_object)
    before = project.rules
    changes: dict[str, Any] = {"paused": paused, "smallest_object": smallest_object, "rules_name": rules}
    if thresholds is not None or rules not in (None, project.rules_name):
        standard = rules_named(rules or project.rules_name, {})
        chosen = rules_named(rules or project.rules_name, thresholds or {})
        changes["thresholds"] = {
            name: getattr(chosen, name)
            for name in thresholds or {}
            if getattr(chosen, name) != getattr(standard, name)
        }
    changes = {name: value for name, value in changes.items() if value is not None}
    for name, value in changes.items():
        setattr(project, name, value)
    project.save(update_fields=changes)
    del project.rules
    if project.rules != before:
        jobs.schedule(project, "apply_rules")


@jobs.handles("apply_rules", routine=True)
def apply_rules(job: Job) -> dict[str, Any]:
    redecide(job.project, job.project.questions.all())
    sample_soon(job.project)
    return {}


def join(project: Project, user: User, role: str) -> Member:
    """Add a user to a project. A member keeps what they have, but for a worker who is made a lead."""
    member, _ = Member.objects.get_or_create(
        project=project, user=user, defaults={"role": role, "works": role == Member.Role.WORKER}
    )
    if role == Member.Role.LEAD and (member.role != role or not member.active):
        _change_role(member, role)
        member.active = True
        member.save(update_fields=["active"])
    if not member.active:
        raise InputError("The lead has removed you from this project.")
    return member


@transaction.atomic
def remove(member: Member) -> None:
    """End a member's access. Their answers stay."""
    _keep_another_lead(member)
    member.active = False
    member.save(update_fields=["active"])
    release(member.assignments.all())


def restore(member: Member) -> None:
    """Let a removed worker back in."""
    if member.anonymised:
        raise InputError("An anonymised worker cannot be restored.")
    if member.revoked:
        raise InputError("A worker whose answers were revoked cannot be restored.")
    if member.role == Member.Role.LEAD and not member.active:
        raise InputError("A removed lead cannot be restored. Invite them under a new name.")
    Member.objects.filter(pk=member.pk, revoked=False).update(active=True)
    member.refresh_from_db()


def promote(member: Member) -> None:
    if not member.active:
        raise InputError("A removed member cannot be made a lead.")
    if member.in_study:
        raise InputError("A marketplace’s participant cannot be made a lead. Send them a lead’s link.")
    _change_role(member, Member.Role.LEAD)


@transaction.atomic
def step_down(member: Member) -> None:
    _keep_another_lead(member)
    _change_role(member, Member.Role.WORKER)
    release(member.assignments.filter(question__for_leads=True))


@transaction.atomic
def _change_role(member: Member, role: str) -> None:
    if Member.objects.filter(pk=member.pk).exclude(role=role).update(role=role):
        member.role_changes.create()
    member.role = role


def _keep_another_lead(member: Member) -> None:
    leads = member.project.members.filter(active=True, role=Member.Role.LEAD).order_by("id")
    if list(leads.select_for_update(no_key=True)) == [member]:
        raise InputError("A project needs at least one lead.")
