"""Celery's work on standings: take in new evidence, judge each worker again, and publish their routes."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from pipeline.background import jobs
from pipeline.database import sql
from pipeline.engine.leases import release
from pipeline.gold.pool import note_results
from pipeline.models import Assignment, Job, Member, Project, Question, Standing
from pipeline.models.quality import PastStanding
from pipeline.quality.estimates import Pool, Tally, chance_easy, judge
from pipeline.quality.routes import Route
from pipeline.stages import STAGES
from pipeline.stages.base import AnyStage
from pipeline.stages.votes import votes_on

ROUTE = "route"
AT_ONCE = 2000
DRAWING_STAGES = [stage.judges[0] for stage in STAGES.values() if stage.judges]
LATEST_DRAWN = 100

Who = tuple[int, str]


def route_if_due(project: Project) -> None:
    """The answers themselves record that routing is due, so nothing is missed while Celery is away."""
    due = _new_gold(project).exists() or _new_decisions(project).exists() or _unpublished(project).exists()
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


class Book:
    """The standings that new evidence touches, locked, with their tallies open for changes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # One book at a time, or two could each begin a worker's first standing.
        project.replicas.select_for_update(no_key=True).get(exported=True)
        self.standings: dict[Who, Standing] = {}
        self.tallies: dict[Who, Tally] = {}
        self._loaded: set[Who] = set()

    def load(self, member_ids: Iterable[int], stage: str) -> None:
        """`tally` does this for one member. Doing it ahead takes one statement for them all."""
        if new := {id for id in member_ids if (id, stage) not in self._loaded}:
            self._loaded |= {(id, stage) for id in new}
            stored = Standing.objects.filter(member__in=new, stage=stage).order_by("id")
            self.standings |= {
                (each.member_id, stage): each for each in stored.select_for_update(no_key=True)
            }

    def tally(self, member_id: int, stage: str) -> Tally:
        who = (member_id, stage)
        if who not in self.tallies:
            self.load([member_id], stage)
            standing = self.standings.setdefault(who, Standing(member_id=member_id, stage=stage))
            self.tallies[who] = msgspec.convert(standing.tally, Tally)
        return self.tallies[who]

    def judge(self) -> None:
        """Judge those whose tallies were opened, and save their standings."""
        pools = {stage: self._pool(stage) for stage in {stage for _, stage in self.tallies}}
        leads = set(self.project.members.filter(role=Member.Role.LEAD).values_list("id", flat=True))
        published = dict(
            Member.objects.filter(id__in={id for id, _ in self.tallies}).values_list("id", "routes")
        )
        for (member_id, stage), tally in self.tallies.items():
            standing = self.standings[member_id, stage]
            verdict = judge(tally, pools[stage], STAGES[stage].bar, self.project.rules.gold_share)
            standing.tally = msgspec.to_builtins(tally)
            standing.accuracy, standing.low, standing.high = verdict.accuracy, verdict.low, verdict.high
            if member_id not in leads:
                # Only the lead lifts a pause.
                standing.pause_reason = standing.pause_reason or verdict.pause_reason or ""
            standing.trusted = verdict.trusted and not standing.pause_reason
            route = msgspec.to_builtins(Route.following(verdict, tally.gold_answers, standing.pause_reason))
            if standing.unpublished or route != published[member_id].get(stage):
                standing.unpublished = route
        sql.save([self.standings[who] for who in self.tallies])
        self._note_the_day()

    def _note_the_day(self) -> None:
        today = timezone.now().date()
        # Before any gold or verdict, the estimate is the same for everybody.
        measured = [
            self.standings[who] for who, each in self.tallies.items() if each.gold_answers or each.reviews
        ]
        points = [
            PastStanding(member_id=each.member_id, stage=each.stage, day=today, accuracy=each.accuracy or 0)
            for each in measured
        ]
        PastStanding.objects.bulk_create(
            points,
            update_conflicts=True,
            update_fields=["accuracy"],
            unique_fields=["member", "day", "stage"],
        )

    def _pool(self, stage: str) -> Pool:
        opened = {id: tally for (id, name), tally in self.tallies.items() if name == stage}
        others = Standing.objects.filter(member__project=self.project, stage=stage, pause_reason="")
        stored = others.exclude(member__in=opened).order_by("id").values_list(Cast("tally", TextField()))
        return Pool.of(
            [msgspec.json.decode(text, type=Tally) for (text,) in stored]
            + [tally for id, tally in opened.items() if not self.standings[id, stage].pause_reason]
        )


def _unpublished(project: Project) -> QuerySet[Standing]:
    return Standing.objects.filter(member__project=project, unpublished__isnull=False)


def publish(project: Project) -> None:
    """Copy new routes to where claims read them. One member at a time, so that no worker waits on another."""
    for member_id in sorted(set(_unpublished(project).values_list("member", flat=True))):
        with transaction.atomic():
            member = Member.objects.select_for_update(no_key=True).get(id=member_id)
            # Those being judged just now are published by whoever is judging them.
            new = member.standings.filter(unpublished__isnull=False).select_for_update(
                no_key=True, skip_locked=True
            )
            routes = dict(new.values_list("stage", "unpublished"))
            member.routes |= routes
            member.save(update_fields=["routes"])
            member.standings.filter(stage__in=routes).update(unpublished=None)
            if paused := barred_from(
                [stage for stage, route in routes.items() if route and route["pause_reason"]]
            ):
                release(member.assignments.filter(question__stage__in=paused))


def barred_from(paused_at: Collection[str]) -> list[str]:
    return [
        name
        for name, stage in STAGES.items()
        if name in paused_at or (stage.judges and stage.judges[0] in paused_at)
    ]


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
