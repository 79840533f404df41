"""Celery's work on standings: take in new evidence, judge each worker again, and publish their routes."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from pipeline.background import jobs
from pipeline.database import sql
from pipeline.gold.pool import note_results
from pipeline.models import Assignment, Job, Project, Question
from pipeline.quality.book import Book, publish, unpublished
from pipeline.quality.estimates import chance_easy
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage
from pipeline.stages.votes import votes_on

ROUTE = "route"
AT_ONCE = 2000
DRAWING_STAGES = [stage.judges[0] for stage in STAGES.values() if stage.judges]
LATEST_DRAWN = 100


def route_if_due(project: Project) -> None:
    """The answers themselves record that routing is due, so nothing is missed while Celery is away."""
    due = _new_gold(project).exists() or _new_decisions(project).exists() or unpublished(project).exists()
    if due and not project.jobs.filter(kind=ROUTE, state=Job.State.DUE).exists():
        jobs.schedule(project, ROUTE)


def _new_gold(project: Project) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member__project=project, to_tally=True)


def _new_decisions(project: Project) -> QuerySet[Question]:
    return project.questions.filter(state=Question.State.SETTLED, tallied=False)


@jobs.handles(ROUTE, routine=True)
def route(job: Job) -> dict[str, Any]:
    more = True
    while more:
        with transaction.atomic():
            book = Book(job.project)
            more = max(_tally_gold(book), _tally_decisions(book)) == AT_ONCE
            book.judge()
        publish(job.project)
    return {}


def _tally_gold(book: Book) -> int:
    new = (
        _new_gold(book.project)
        .select_for_update(of=("self",), no_key=True, skip_locked=True)
        .order_by("leased_at", "question")
    )
    rows = list(
        new.values_list(
            "id",
            "member",
            "question",
            "question__stage",
            "question__gold__key__easy",
            "answer__right",
            "answer__seconds",
            "answer__content",
        )[:AT_ONCE]
    )
    for stage in {row[3] for row in rows}:
        book.load((row[1] for row in rows if row[3] == stage), stage)
    reliable = []
    for _, member_id, question_id, stage, easy, right, seconds, content in rows:
        tally = book.tally(member_id, stage)
        if book.standings[member_id, stage].trusted and tally.gold_answers and right is not None:
            reliable.append((question_id, right))
        tally.add_gold(bool(easy), bool(right))
        if right is not None:
            asked = STAGES[stage]
            assisted = asked.is_assisted(msgspec.convert(content, asked.answer_type))
            tally.add_pace(seconds, None, asked.bar, assisted=assisted)
    Assignment.objects.filter(id__in=[row[0] for row in rows]).update(to_tally=False)
    note_results(book.project, reliable)
    return len(rows)


def _tally_decisions(book: Book) -> int:
    new = _new_decisions(book.project).select_for_update(no_key=True, skip_locked=True).order_by("id")
    questions = list(
        new.only("project", "stage", "counted", "outcome", "author", "decision", "for_leads")[:AT_ONCE]
    )
    for stage in STAGES.values():
        _tally_votes(
            book, stage, [each for each in questions if each.stage == stage.name and not each.for_leads]
        )
    Question.objects.filter(id__in=[question.id for question in questions]).update(tallied=True)
    return len(questions)


def count_as_accepted(project: Project, verdicts: QuerySet[Question]) -> None:
    """A lead overrules these rejections, so they count for whoever drew, and no longer against them."""
    rejections = list(verdicts.filter(state=Question.State.SETTLED).select_for_update(no_key=True))
    book = Book(project)
    for question in rejections:
        stage = STAGES[question.stage]
        if not question.tallied:
            _tally_votes(book, stage, [question])
        if stage.judges and question.author_id and question.outcome != stage.judges[1]:
            tally = book.tally(question.author_id, stage.judges[0])
            if not (question.decision or {}).get("gave_up"):
                tally.retract_review(False)
            tally.add_review(True)
        question.tallied = True
    sql.save(rejections)
    book.judge()


def _tally_votes(book: Book, stage: AnyStage, questions: list[Question]) -> None:
    votes = votes_on(stage, questions)
    book.load((vote.member_id for each in votes.values() for vote in each), stage.name)
    if stage.judges:
        book.load((question.author_id for question in questions if question.author_id), stage.judges[0])
    for question in questions:
        chance = chance_easy([vote.weight for vote in votes[question.id]])
        for vote in votes[question.id]:
            tally = book.tally(vote.member_id, stage.name)
            tally.add_pace(
                vote.seconds, stage.vertices(vote.answer), stage.bar, assisted=stage.is_assisted(vote.answer)
            )
            if stage.name in DRAWING_STAGES:
                standing = book.standings[vote.member_id, stage.name]
                standing.latest_drawn = [*standing.latest_drawn, vote.id][-LATEST_DRAWN:]
            # A lone vote agrees with nobody but itself.
            if (easy := stage.is_easy(vote.answer)) is not None and len(votes[question.id]) > 1:
                tally.add_agreement(easy, chance)
        if stage.judges and question.author_id and not (question.decision or {}).get("gave_up"):
            judged, accepted = stage.judges
            book.tally(question.author_id, judged).add_review(question.outcome == accepted)
