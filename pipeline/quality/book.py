"""Changing standings under lock, and publishing the routes that follow from them."""

from collections.abc import Collection, Iterable

import msgspec
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from pipeline.database import sql
from pipeline.engine.leases import release
from pipeline.models import Member, Project, Standing
from pipeline.models.quality import PastStanding
from pipeline.quality.estimates import judge
from pipeline.quality.routes import Route
from pipeline.quality.tallies import Pool, Tally
from pipeline.stages import STAGES

Who = tuple[int, str]

# What is usual is taken from this many of the longest-serving workers, so a larger crew costs no more.
POOL_SIZE = 100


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
            [msgspec.json.decode(text, type=Tally) for (text,) in stored[:POOL_SIZE]]
            + [tally for id, tally in opened.items() if not self.standings[id, stage].pause_reason]
        )


def unpublished(project: Project) -> QuerySet[Standing]:
    return Standing.objects.filter(member__project=project, unpublished__isnull=False)


def publish(project: Project) -> None:
    """Copy new routes to where claims read them. One member at a time, so that no worker waits on another."""
    for member_id in sorted(set(unpublished(project).values_list("member", flat=True))):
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
