"""How an object came to be as it is: who spotted, marked, drew and voted, and what leads did."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Q
from msgspec import Struct

from annotation.models import Instance, Mask
from pipeline.models import Answer, Assignment
from pipeline.oversight.scenes import is_region
from pipeline.workflows import AMODAL


class Event(Struct):
    """`at` is null for what came from a file. `member` is null for that and for a lead's acts."""

    at: datetime | None
    who: str
    did: str
    detail: str = ""
    stage: str = ""
    member: int | None = None
    mask: int | None = None
    # Why an answer does not count: `revoked` or `late`.
    void: str = ""


def story_of(instance: Instance) -> list[Event]:
    """Oldest first."""
    events = [*_answers(instance), *_flags(instance), *_acts(instance)]
    return [*_origin(instance), *sorted(events, key=lambda event: event.at or 0)]


def _origin(instance: Instance) -> Iterator[Event]:
    sheet = instance.pair.sheet
    first = instance.masks.filter(round=0).order_by("id").first()
    if (
        first
        and (sheet.imported or sheet.drafted)
        and (first.kind == Mask.Kind.VISIBLE or is_region(instance))
    ):
        yield Event(None, "A file", "gave the mask" if sheet.imported else "gave a draft", mask=first.id)


def _asked_about(instance: Instance) -> Q:
    whole_image = ["spot", "look", "box", *(AMODAL if instance.depth else ())]
    return Q(question__sheet=instance.pair.sheet_id) & (
        Q(question__instance=instance)
        | Q(question__instance=None, question__category=instance.pair.category_id)
        | Q(question__stage__in=whole_image)
    )


def _answers(instance: Instance) -> Iterator[Event]:
    category = instance.pair.category
    names = {
        category.id,
        *category.dataset.categories.filter(merged_into=category).values_list("id", flat=True),
    }
    rounds = dict(instance.masks.filter(kind=Mask.Kind.VISIBLE).values_list("round", "id"))
    answers = Answer.objects.filter(_asked_about(instance)).select_related("question", "member__user")
    for answer in answers.order_by("id"):
        question, void = answer.question, "revoked" if answer.revoked else "" if answer.counted else "late"
        if words := _in_words(answer.content, names, question.round):
            drew = answer.content.get("result", {}).get("kind") == "outline" and void != "late"
            mask_id = rounds.get(question.round) if drew else question.mask_id
            who = answer.member.user.username
            yield Event(answer.created_at, who, *words, question.stage, answer.member_id, mask_id, void)


def _in_words(content: dict[str, Any], categories: set[int], round: int) -> tuple[str, str] | None:
    match content:
        case {"spots": spots} if any(spot["category"] in categories for spot in spots):
            return "spotted the category", ""
        case {"boxes": boxes}:
            return "boxed what stands out", f"Boxes: {len(boxes)}"
        case {"fits": False} | {"result": {"kind": "wrong_category"}}:
            return "said that the category is wrong", ""
        case {"points": points}:
            disputed = f", disputed: {len(content['disputed'])}" if content.get("disputed") else ""
            return "marked the category's objects", f"Points added: {len(points)}{disputed}"
        case {"result": {"kind": "outline"} as outline}:
            how = outline.get("assistance")
            return f"drew round {round}", Mask.Assistance(how).label if how else ""
        case {"result": {"kind": kind}}:
            return f"said that it is {kind.replace('_', ' ')}", ""
        case {"approve": approve, "reasons": reasons}:
            why = ", ".join(reasons).replace("_", " ").capitalize()
            return "voted to accept" if approve else "voted to reject", why
        case {"complete": complete}:
            return "found no object missed" if complete else "found an object missed", ""
        case {"present": True}:
            return "found the category present", ""
        case {"regions": regions}:
            assisted = sum(bool(region.get("assistance")) for region in regions)
            detail = f"Regions made with the model: {assisted} of {len(regions)}" if assisted else ""
            return f"drew the scene, round {round}", detail
        case {"accept": accept, "notes": notes}:
            why = " ".join(note["text"] for note in notes)
            return "accepted the scene" if accept else "returned the scene", why
    return None


def _flags(instance: Instance) -> Iterator[Event]:
    flags = Assignment.objects.filter(_asked_about(instance), state=Assignment.State.FLAGGED)
    for flag in flags.select_related("question", "member__user"):
        who, question = flag.member.user.username, flag.question
        yield Event(
            flag.leased_at,
            who,
            "flagged the task",
            flag.note,
            question.stage,
            flag.member_id,
            question.mask_id,
        )


def _acts(instance: Instance) -> Iterator[Event]:
    image = instance.pair.sheet.image
    acts = image.acts.filter(Q(instance=instance) | Q(instance=None)).select_related("lead")
    for act in acts.order_by("id"):
        subject = "it" if act.instance_id else f"({act.what})"
        who = act.lead.username if act.lead else "A former lead"
        yield Event(act.at, who, f"{act.title.lower()} {subject}", act.why, mask=act.mask_id)
