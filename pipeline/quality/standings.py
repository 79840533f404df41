"""Standings as a lead sees them, and the lead's word on pauses."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec import Struct

from annotation.errors import InputError
from pipeline.models import Answer, Assignment, Member, Standing
from pipeline.models.appeals import Contest
from pipeline.quality.book import Book, publish
from pipeline.quality.routes import pause_reason
from pipeline.quality.tallies import Tally
from pipeline.stages import STAGES, stages_of


class StandingReport(Struct):
    """A worker at one stage. Shares run from 0 to 1, and are null where nothing is known."""

    stage: str
    title: str
    qualified: bool
    trusted: bool
    pause_reason: str
    paused_by_lead: bool
    accuracy: float | None
    low: float | None
    high: float | None
    answers: int
    gold_answers: int
    gold_right: int
    agreement: float | None
    reviews: int
    rejections: int
    rejection_rate: float | None
    mean_vertices: float | None
    hasty_share: float | None


def standings_of(member: Member) -> list[StandingReport]:
    """One per stage in use. Prefetch `standings` when listing many members."""
    stored = {standing.stage: standing for standing in member.standings.all()}
    reports = []
    for stage in stages_of(member.project):
        standing = stored.get(stage.name) or Standing(trusted=False)
        tally = msgspec.convert(standing.tally, Tally)
        reports.append(
            StandingReport(
                stage=stage.name,
                title=stage.title,
                qualified=stage.name in member.qualified or stage.name not in member.project.gold_stages,
                trusted=standing.trusted,
                pause_reason=pause_reason(member, stage),
                paused_by_lead=standing.paused_by_lead,
                accuracy=standing.accuracy,
                low=standing.low,
                high=standing.high,
                answers=tally.answers,
                gold_answers=tally.gold_answers,
                gold_right=tally.gold_right,
                agreement=tally.agreement,
                reviews=tally.reviews,
                rejections=tally.rejections,
                rejection_rate=tally.rejection_rate,
                mean_vertices=tally.mean_vertices,
                hasty_share=tally.hasty_share,
            )
        )
    return reports


def acceptance_of(standings: list[StandingReport]) -> float | None:
    """The share of their judged masks and scenes that were accepted."""
    reviews = sum(each.reviews for each in standings)
    return 1 - sum(each.rejections for each in standings) / reviews if reviews else None


def failed_gold(member: Member, stage: str) -> QuerySet[Answer]:
    """The gold that they got wrong, newest first, each with its question's gold, image and category."""
    # Through the index of their gold, which is small however much they have worked.
    gold = member.assignments.exclude(purpose=Assignment.Purpose.WORK)
    gold = gold.exclude(purpose=Assignment.Purpose.TRAINING)
    wrong = Answer.objects.filter(assignment__in=gold, question__stage=stage, right=False)
    return wrong.select_related("question__gold", "question__sheet__image", "question__category").order_by(
        "-id"
    )


def pause(member: Member, stage: str, reason: str) -> None:
    if member.role == Member.Role.LEAD:
        raise InputError("A lead cannot be paused.")
    with _changing(member, stage) as (standing, _):
        standing.pause_reason = f"The lead has paused you at this stage. {reason}".strip()[:500]
        standing.paused_by_lead = True


def lift(member: Member, stage: str) -> None:
    """End a pause. The evidence so far cannot bring it back by itself."""
    with _changing(member, stage) as (standing, tally):
        if standing.pause_reason:
            tally.pardon()
            contests = member.contests.filter(stage=stage, pause=standing.pauses_lifted)
            contests.filter(state=Contest.State.OPEN).update(state=Contest.State.UPHELD)
            standing.pauses_lifted += 1
        standing.pause_reason, standing.paused_by_lead = "", False


@contextmanager
def _changing(member: Member, stage: str) -> Iterator[tuple[Standing, Tally]]:
    if stage not in STAGES:
        raise InputError(f"There is no stage named “{stage}”. Choose from {', '.join(STAGES)}.")
    with transaction.atomic():
        book = Book(member.project)
        tally = book.tally(member.id, stage)
        yield book.standings[member.id, stage], tally
        book.judge()
    publish(member.project)
    member.refresh_from_db(fields=["routes"])
