"""A worker's home: what waits, what they did, how they stand, and their rejected masks."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import geometry
from annotation.models import Mask
from frontend.pages.drawings import svg_path
from pipeline.engine.idle import offers
from pipeline.engine.messages import MOST_COUNTED
from pipeline.examples import box_around
from pipeline.history import OwnMask, own_masks, work_done
from pipeline.models import Member
from pipeline.quality.standings import StandingReport, standings_of

REASONS = {
    "spill": "Spills over",
    "missing_part": "Misses a part",
    "coarse": "Too coarse",
    "merged": "Merges objects",
    "wrong_object": "Wrong object",
}
MASKS_SHOWN = 8


def worker_home(request: HttpRequest, member: Member) -> HttpResponse:
    done, masks = work_done(member), own_masks(member)
    standings = {standing.stage: standing for standing in standings_of(member)}
    rejected = [own for own in masks if own.mask.status == Mask.Status.REJECTED]
    accepted = [own for own in masks if own.mask.status == Mask.Status.ACCEPTED]
    context = {
        "project": member.project,
        "stages": [
            (offer, done.get(offer.stage, (0, 0))[0], _in_words(standings.get(offer.stage)))
            for offer in offers(member)
        ],
        "most_counted": MOST_COUNTED,
        "answers": sum(answers for answers, _ in done.values()),
        "active": divmod(round(sum(seconds for _, seconds in done.values()) / 60), 60),
        "judged": len(accepted) + len(rejected),
        "accepted_count": len(accepted),
        "galleries": [
            (title, [_drawn(own) for own in masks[:MASKS_SHOWN]])
            for title, masks in (("Sent back", rejected), ("Accepted", accepted))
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


def _drawn(own: OwnMask) -> dict[str, Any]:
    return {
        "own": own,
        "box": box_around(own.mask, own.image.width, own.image.height),
        "path": svg_path(geometry.rings_of(own.mask.segmentation)),
        "reasons": [REASONS[reason] for reason in own.reasons],
    }
