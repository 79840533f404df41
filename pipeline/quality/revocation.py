"""Withdrawing all of a worker's answers, and deciding again whatever rested on them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet
from msgspec import Struct

from annotation.errors import InputError
from annotation.models import RULED, Mask, Sheet
from pipeline.amodal import redraw_where_masks_fell
from pipeline.background import jobs
from pipeline.database import sql
from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.settling import post, record, refresh_sheets, settle
from pipeline.gold.pool import retire
from pipeline.models import Answer, Gold, Job, Member, Project, Question
from pipeline.projects import remove
from pipeline.quality.book import Book
from pipeline.sampling import sample_soon
from pipeline.screening import suspend_left_out
from pipeline.stages import STAGES, workflow_of
from pipeline.stages.base import AnyStage, Decision, Vote
from pipeline.stages.outlines import Outline
from pipeline.stages.segment import SegmentAnswer
from pipeline.stages.votes import votes_on

REVOKE = "revoke"


class StageEffect(Struct):
    stage: str
    title: str
    answers: int
    # Of the settled questions that they answered, those that others' answers still settle, and the rest.
    decisions_kept: int
    decisions_reopened: int


class Effect(Struct):
    answers: int
    accepted_masks_withdrawn: int
    images_reopened: int
    stages: list[StageEffect]


@dataclass
class Affected:
    """The questions at one stage that the worker answered, and the votes that remain on them."""

    stage: AnyStage
    questions: list[Question]
    votes: dict[int, list[Vote[Any]]]
    revoked: list[tuple[Question, Any]]
    kept: list[Question]
    reopened: list[Question]
    # No longer settled by their votes, but a lead has since had the last word.
    overruled: list[Question] = field(default_factory=list)


def preview(member: Member) -> Effect:
    """What revoking would do. It changes nothing."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in STAGES}
    images, masks = set(), 0
    for _, question_ids in _batches(member):
        answered, outlines = Question.objects.filter(id__in=question_ids), []
        for stage in workflow_of(member.project):
            affected = _affected(member, stage, answered)
            counts[stage.name].update(
                answers=len(affected.revoked),
                kept=len(affected.kept + affected.overruled),
                reopened=len(affected.reopened),
            )
            images |= {question.sheet_id for question in affected.reopened}
            outlines += [each.id for each, answer in affected.revoked if _is_outline(answer)]
        drawn = Question.objects.filter(id__in=outlines)
        masks += (
            drawn.exclude(RULED)
            .filter(instance__masks__status=Mask.Status.ACCEPTED, instance__masks__round=F("round"))
            .count()
        )
    stages = [
        StageEffect(name, STAGES[name].title, count["answers"], count["kept"], count["reopened"])
        for name, count in counts.items()
        if count["answers"]
    ]
    return Effect(sum(stage.answers for stage in stages), masks, len(images), stages)


@transaction.atomic
def revoke(member: Member) -> Job:
    """Remove the worker now, and have Celery withdraw their answers. Exports already made do not change."""
    if member.role == Member.Role.LEAD:
        raise InputError("A lead cannot be revoked.")
    remove(member)
    member.revoked = True
    member.save(update_fields=["revoked"])
    return jobs.schedule(member.project, REVOKE, member=member.id)


@jobs.handles(REVOKE)
def withdraw_answers(job: Job) -> dict[str, Any]:
    """An image at a time is made whole again, so the job can be killed and resumed."""
    member = job.project.members.get(id=job.arguments["member"])
    effect = preview(member)
    for sheet_ids, question_ids in _batches(member):
        with transaction.atomic():
            _withdraw_on(job.project, member, lock_sheets(sheet_ids), question_ids)
    member.answers.update(revoked=True)
    sample_soon(job.project)
    return dict(msgspec.to_builtins(effect))


def _counted(member: Member) -> QuerySet[Answer]:
    return member.answers.filter(counted=True)


def _is_outline(answer: object) -> bool:
    return isinstance(answer, SegmentAnswer) and isinstance(answer.result, Outline)


def _batches(member: Member) -> Iterator[tuple[list[int], list[int]]]:
    """A few sheets at a time, with the questions on them where the member's answer counts."""
    by_sheet = defaultdict(list)
    for sheet_id, question_id in _counted(member).values_list("question__sheet", "question"):
        by_sheet[sheet_id].append(question_id)
    for batch in in_batches(by_sheet):
        yield batch, [id for sheet_id in batch for id in by_sheet[sheet_id]]


def _affected(member: Member, stage: AnyStage, among: QuerySet[Question]) -> Affected:
    candidates = list(among.filter(stage=stage.name).order_by("id"))
    votes = votes_on(stage, candidates)
    # Another run of the job may have dealt with some since they were listed.
    questions = [each for each in candidates if any(vote.member_id == member.id for vote in votes[each.id])]
    of_objects = Question.objects.filter(id__in=[each.id for each in questions if each.instance_id])
    ruled = set(of_objects.filter(RULED).values_list("id", flat=True))
    affected = Affected(stage, questions, {}, [], [], [])
    for question in questions:
        affected.votes[question.id] = [vote for vote in votes[question.id] if vote.member_id != member.id]
        affected.revoked += [
            (question, vote.answer) for vote in votes[question.id] if vote.member_id == member.id
        ]
        if question.state == Question.State.SETTLED:
            stands = (
                stage.decide(affected.votes[question.id], stage.rules_for(question, member.project.rules))
                == question.outcome
            )
            fallen = affected.overruled if question.id in ruled else affected.reopened
            (affected.kept if stands else fallen).append(question)
    return affected


def _withdraw_on(project: Project, member: Member, sheets: Sequence[Sheet], question_ids: list[int]) -> None:
    answered = Question.objects.filter(id__in=question_ids).select_related("sheet__image", "category")
    locked = answered.select_for_update(of=("self",), no_key=True)
    reopened = set()
    # Latest stage first: what was built on an answer is taken down before the answer is.
    for stage in reversed(workflow_of(project)):
        affected = _affected(member, stage, locked)
        if affected.questions:
            _withdraw(project, member, affected)
            reopened |= {question.sheet.image_id for question in affected.reopened}
    sheet_ids = [sheet.id for sheet in sheets]
    for stage in workflow_of(project):
        post(project, stage.resume(project, sheet_ids))
    if project.completes_masks:
        redraw_where_masks_fell(project, sheet_ids)
    refresh_sheets(project, sheet_ids)
    suspend_left_out(sheet_ids)
    retire(project, project.gold.filter(source=Gold.Source.PROMOTED, question__sheet__image__in=reopened))


def _withdraw(project: Project, member: Member, affected: Affected) -> None:
    stage = affected.stage
    _counted(member).filter(question__in=affected.questions).update(counted=False, revoked=True)
    for question in affected.questions:
        question.counted -= 1
        question.wanted = max(question.wanted, question.state != Question.State.SETTLED)
    for question in affected.kept:
        record(
            project, stage, Decision(question, question.outcome, affected.votes[question.id]), gave_up=False
        )
    if stage.judges:
        _retract_reviews(project, stage.judges, [each for each in affected.reopened if each.tallied])
    for question in affected.reopened:
        question.tallied = False
        question.state, question.outcome, question.wanted = Question.State.OPEN, "", 1
        question.decision = question.settled_at = None
    for question in affected.overruled:
        question.state = Question.State.WITHDRAWN
    stage.undo(project, affected.reopened)
    sql.save(affected.questions)
    stage.forget(project, affected.revoked)
    settle(project, stage, affected.questions, affected.votes)


def _retract_reviews(project: Project, judges: tuple[str, str], questions: Sequence[Question]) -> None:
    """Verdicts that no longer stand no longer count for or against whoever drew."""
    judged, accepted = judges
    book = Book(project)
    book.load((question.author_id for question in questions if question.author_id), judged)
    for question in questions:
        if question.author_id and not (question.decision or {}).get("gave_up"):
            book.tally(question.author_id, judged).retract_review(question.outcome == accepted)
    book.judge()
