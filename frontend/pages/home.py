"""A worker's home: what waits, what they did, how they stand, and their rejected masks."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import geometry
from annotation.models import Mask
from frontend.pages.drawings import svg_path
from frontend.pages.reasons import REASONS
from pipeline.engine.idle import offers
from pipeline.engine.messages import MOST_COUNTED
from pipeline.models import Member
from pipeline.models.appeals import Contest
from pipeline.oversight.history import OwnMask, latest_drawn, own_masks, returned_scenes, work_done
from pipeline.pay.earnings import earnings_of
from pipeline.quality.standings import StandingReport, standings_of
from pipeline.vocabulary.examples import box_around

ACCEPTED_SHOWN, REJECTED_SHOWN, CONTESTS_SHOWN = 8, 24, 10


def worker_home(request: HttpRequest, member: Member) -> HttpResponse:
    done, masks = work_done(member), own_masks(member)
    standings = {standing.stage: standing for standing in standings_of(member)}
    rejected = [own for own in masks if own.mask.status == Mask.Status.REJECTED]
    accepted = [own for own in masks if own.mask.status == Mask.Status.ACCEPTED]
    returned = returned_scenes(latest_drawn(member, "scene"))[:REJECTED_SHOWN]
    assignments = [own.answer.assignment_id for own in rejected]
    assignments += [scene.answer.assignment_id for scene in returned]
    contests = {each.assignment_id: each for each in member.contests.filter(assignment__in=assignments)}
    pauses = {
        each.stage: {"contest": member.contests.filter(stage=each.stage, pause=each.pauses_lifted).first()}
        for each in member.standings.exclude(pause_reason="")
    }
    context = {
        "earnings": earnings_of(member),
        "project": member.project,
        "stages": [
            (
                offer,
                done.get(offer.stage, (0, 0))[0],
                _in_words(standings.get(offer.stage)),
                pauses.get(offer.stage),
            )
            for offer in offers(member)
        ],
        "most_counted": MOST_COUNTED,
        "answers": sum(answers for answers, _ in done.values()),
        "active": divmod(round(sum(seconds for _, seconds in done.values()) / 60), 60),
        "judged": len(accepted) + len(rejected),
        "accepted_count": len(accepted),
        "galleries": [
            ("Sent back", [_drawn(own, contests) for own in rejected[:REJECTED_SHOWN]]),
            ("Accepted", [_drawn(own, {}) for own in accepted[:ACCEPTED_SHOWN]]),
        ],
        "scenes": [(scene, contests.get(scene.answer.assignment_id)) for scene in returned],
        "contests": member.contests.select_related("assignment__question__category").order_by("-id")[
            :CONTESTS_SHOWN
        ],
    }
    return render(request, "worker_home.html", context)


def _in_words(standing: StandingReport | None) -> tuple[str, str]:
    """A label and its tone. A figure that moved after each gold answer would show which tasks those were."""
    if standing and standing.pause_reason:
        return "Paused", "warn"
    if standing and not standing.qualified:
        return "Practice first", ""
    if not standing or not standing.answers:
        return "New", ""
    return ("Trusted", "good") if standing.trusted else ("Admitted", "")


def _drawn(own: OwnMask, contests: dict[UUID | None, Contest]) -> dict[str, Any]:
    image = own.answer.question.sheet.image
    return {
        "own": own,
        "contest": contests.get(own.answer.assignment_id),
        "box": box_around(own.mask, image.width, image.height),
        "path": svg_path(geometry.rings_of(own.mask.segmentation)),
        "reasons": [REASONS[reason] for reason in own.reasons],
    }
