"""The lead's queue: each thing that waits for a decision, with its picture and evidence."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from annotation.models import Instance, Mask
from frontend.pages.drawings import Layer, category_names, close_up, drawing, flagged_drawing, outlines
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key
from frontend.pages.reasons import in_a_phrase
from pipeline.models import Project, Question
from pipeline.models.appeals import Contest
from pipeline.oversight import appeals
from pipeline.oversight.history import OwnMask, ReturnedScene
from pipeline.oversight.queue import MOST_COUNTED, sizes, waiting
from pipeline.quality.standings import failed_gold, standings_of
from pipeline.stages import STAGES
from pipeline.stages.scene import DrawingScenes
from pipeline.stages.verify import reasons_against

TITLES = {
    "contests": "Contests",
    "flags": "Flagged tasks",
    "gold": "Suspect gold",
    "failed": "Failed objects",
    "scenes": "Failed scenes",
}
PER_PAGE, PER_KIND = 10, 3


@lead_page
def queue(request: HttpRequest, project: Project) -> Context:
    """The oldest few of every kind, or one kind by the page."""
    kinds, counts, chosen = waiting(project), sizes(project), request.GET.get("kind", "")
    page = page_by_key(request, kinds[chosen], PER_PAGE) if chosen in kinds else None
    shown = (
        {chosen: list(page)}
        if page is not None
        else {k: list(kinds[k][:PER_KIND]) for k in kinds if counts[k]}
    )
    names = category_names(project) if shown.keys() & {"gold", "contests"} else {}
    case_of: dict[str, Callable[[Any], Context]] = {
        "contests": lambda contest: _contest(contest, names),
        "flags": lambda question: flagged_drawing(project, question),
        "gold": lambda gold: drawing(gold, names),
        "failed": _failure,
        "scenes": lambda question: _failed_scene(project, question),
    }
    return {
        "kinds": [(kind, TITLES[kind], count) for kind, count in counts.items() if _applies(kind, project)],
        "chosen": chosen if chosen in kinds else "",
        "most_counted": MOST_COUNTED,
        "page": page,
        "groups": [
            (
                kind,
                TITLES[kind],
                [case_of[kind](row) for row in rows],
                page is None and counts[kind] > PER_KIND,
            )
            for kind, rows in shown.items()
            if rows
        ],
    }


def _applies(kind: str, project: Project) -> bool:
    stage = {"failed": "segment", "scenes": "scene"}.get(kind)
    return stage is None or stage in project.stage_names


def _contest(contest: Contest, names: dict[int, str]) -> Context:
    member = contest.member
    standing = next((each for each in standings_of(member) if each.stage == contest.stage), None)
    case: Context = {"contest": contest, "stage": STAGES[contest.stage], "standing": standing}
    if contest.assignment_id is None:
        if failed := failed_gold(member, contest.stage).first():
            case |= drawing(failed.question.gold, names, failed.content)
        return case
    match appeals.drawn_in(member, contest.assignment_id):
        case OwnMask(answer, mask, reasons):
            why = in_a_phrase(reasons)
            layer = outlines(
                "shown", "Their mask", f"rejected ({why})" if why else mask.status, mask.segmentation
            )
            picture = close_up(answer.question.sheet.image, [layer, _marked(mask.instance)])
            case |= {**picture, "mask": mask, "category": answer.question.category}
        case ReturnedScene(_, review, notes):
            case |= {**flagged_drawing(member.project, review), "notes": notes}
    return case


def _failure(instance: Instance) -> Context:
    masks = list(instance.masks.filter(status=Mask.Status.REJECTED, kind=Mask.Kind.VISIBLE).order_by("id"))
    reasons = reasons_against([instance.pair.sheet_id], masks)
    words = [in_a_phrase(reasons[mask.id]) for mask in masks]
    layers = [_marked(instance)]
    if masks[:-1]:
        earlier = (mask.segmentation for mask in masks[:-1])
        layers.append(outlines("theirs", "Earlier tries", "; ".join(filter(None, words[:-1])), *earlier))
    if masks:
        layers.append(outlines("shown", "Last try", words[-1], masks[-1].segmentation))
    return {
        "instance": instance,
        "masks": masks,
        **close_up(instance.pair.sheet.image, layers, whole=not masks),
    }


def _failed_scene(project: Project, drawn: Question) -> Context:
    """A further round would show the last try, and why it was sent back."""
    further = Question(stage="scene", sheet=drawn.sheet, round=drawn.round + 1)
    [view] = DrawingScenes().show(project, [further])
    return {
        **flagged_drawing(project, further),
        "question": drawn,
        "notes": [note.text for note in view.notes],
    }


def _marked(instance: Instance) -> Layer:
    return Layer("right", "The marked object", "", [], [(instance.x, instance.y)])
