"""What has happened so far, by `data-figure` name."""

from collections import Counter
from statistics import NormalDist

import numpy as np

from annotation.models import Instance, Mask, Negative, Pair
from tests.recount.rows import earned_by, ratio, seconds_of

SENT_BACK = ("rejected", "returned")


def counts(rows):
    figures = _dataset(rows) | _work(rows.work) | _audit(rows) | _assistance(rows)
    for stage in rows.project.stage_names:
        own = _questions(rows, stage) | _work(rows.work_at(stage))
        figures |= {f"{stage}.{name}": value for name, value in own.items()}
    returned = sorted(rows.asked("review", "settled"), key=lambda each: each.settled_at, reverse=True)
    notes = [each.round for each in returned for vote in each.votes for _ in vote.content["notes"]]
    figures |= {f"note.{place}.round": round for place, round in enumerate(notes, 1)}
    return figures | {
        "spent": figures["cost"] * rows.with_fee,
        "budget": rows.terms.budget and rows.terms.budget / 1e6,
        "crew": len(rows.crew),
        "smallest_crew": rows.rules.smallest_crew,
        "most_rounds": rows.rules.segment_rounds,
        "waiting_for_lead": _cases(rows),
    }


def unspotted(rows):
    spotted = {pair.category_id for pair in Pair.objects.filter(sheet__in=rows.sheets)}
    searched = rows.project.workflow == "lvis" and {"outlining", "finished"} & {s.status for s in rows.sheets}
    return sorted(each.name for each in _categories(rows) if searched and each.id not in spotted)


def _categories(rows):
    return [each for each in rows.project.categories.all() if not (each.retired or each.merged_into_id)]


def _dataset(rows):
    statuses, categories = Counter(sheet.status for sheet in rows.sheets), _categories(rows)
    masks = Mask.objects.filter(
        instance__pair__sheet__in=rows.sheets,
        instance__pair__category__in=categories,
        status="accepted",
        kind="amodal" if rows.project.workflow == "amodal" else "visible",
    )
    return {
        "images": len(rows.sheets),
        "images_waiting": statuses["waiting"],
        "images_in_progress": statuses["spotting"] + statuses["outlining"],
        "images_finished": statuses["finished"],
        "categories": len(categories),
        "masks": masks.count(),
        "negatives": Negative.objects.filter(sheet__in=rows.sheets, category__in=categories).count(),
        "unspotted": len(unspotted(rows)),
        "unspotted_named": min(len(unspotted(rows)), 300),
    }


def _work(work):
    gold = [each.right for each in work if each.right is not None]
    return {
        "answers": len(work),
        "seconds": seconds_of(work),
        "seconds_per_answer": ratio(seconds_of(work), len(work)),
        "per_hour": ratio(len(work) * 3600, seconds_of(work)),
        "cost": earned_by(work),
        "gold_answers": len(gold),
        "gold_right": sum(gold),
        "gold_accuracy": ratio(sum(gold), len(gold)),
    }


def _questions(rows, stage):
    held = [each.id in rows.held for each in rows.asked(stage, "open")]
    settled = rows.asked(stage, "settled")
    figures = {
        "waiting": held.count(False),
        "leased": held.count(True),
        "flagged": len(rows.asked(stage, "flagged")),
        "settled": len(settled),
        "answers_per_decision": ratio(sum(len(each.votes) for each in settled), len(settled)),
    }
    for round in {None, *(each.round for each in settled)}:
        back = [each.outcome in SENT_BACK for each in settled if round in (None, each.round)]
        end = "" if round is None else f".{round}"
        figures |= {
            f"round{end}": round or [],
            f"judged{end}": len(back),
            f"rejected{end}": sum(back),
            f"rejected_share{end}": ratio(sum(back), len(back)),
        }
    return figures


def _audit(rows):
    samples = [
        [mask.good for mask in sample.masks.all()] for sample in rows.project.audit_samples.order_by("-id")
    ]
    begun = [verdicts for verdicts in samples if set(verdicts) - {None}]
    if not begun:
        return {}
    verdicts = next((verdicts for verdicts in begun if None not in verdicts), begun[0])
    judged = len(verdicts) - verdicts.count(None)
    share, spread = verdicts.count(True) / judged, NormalDist().inv_cdf(0.975) ** 2 / judged
    # Wilson's bounds are the p at which (share - p)² = z² p (1 - p) / n.
    low, high = sorted(np.roots([1 + spread, -2 * share - spread, share**2]))
    return {"precision": share, "precision_range": [low, high, judged]}


def _cases(rows):
    project = rows.project
    failed = Instance.objects.filter(
        pair__sheet__in=rows.sheets, pair__category__retired=False, status="failed"
    )
    return (
        sum(contest.state == "open" for contest in project.contests.all())
        + sum(question.state == "flagged" for question in rows.questions)
        + sum(g.state == "suspect" or (g.state == "active" and bool(g.flag)) for g in project.gold.all())
        + sum(not _is_dismissed(instance) for instance in failed)
        + sum(_lacks_scene(rows, sheet) for sheet in rows.sheets)
    )


def _lacks_scene(rows, sheet):
    """Whether it was drawn, ended with no accepted scene, and has not been dismissed since."""
    tries = [each for each in rows.questions if each.stage == "scene" and each.sheet_id == sheet.id]
    last = max(tries, key=lambda each: each.round, default=None)
    if not (last and last.outcome == "drawn" and sheet.status == "finished") or sheet.layered:
        return False
    acts = rows.project.acts.filter(act="dismissed_scene", image=sheet.image_id)
    return all(act.at <= last.settled_at for act in acts)


def _is_dismissed(instance):
    last_mask = max((mask.id for mask in instance.masks.all()), default=0)
    return hasattr(instance, "dismissal") and instance.dismissal.last_mask >= last_mask


def _drawings(rows):
    """Each counted drawing: its stage, its answer, how each mask was helped, and its verdict if any."""
    on_masks = {(each.instance_id, each.round): each.outcome for each in rows.asked("verify", "settled")}
    on_scenes = {each.key: each.outcome for each in rows.asked("review", "settled")}
    for question in rows.asked("scene", "settled"):
        for answer in question.votes:
            hows = [region.get("assistance") for region in answer.content["regions"]]
            yield "scene", answer, hows, on_scenes.get(str(answer.id))
    for question in rows.asked("segment", "settled"):
        for answer in question.votes:
            if (result := answer.content["result"])["kind"] == "outline":
                verdict = on_masks.get((question.instance_id, question.round))
                yield "segment", answer, [result.get("assistance")], verdict


def _assistance(rows):
    figures, drawn = {}, list(_drawings(rows))
    for stage in ("segment", "scene"):
        for way in ("hand", "assisted", "picked", "refined", "edited"):
            own = [
                (answer.seconds, len(hows), verdict)
                for at, answer, hows, verdict in drawn
                if at == stage and way in ("assisted" if any(hows) else "hand", *hows)
            ]
            seconds, masks, verdicts = zip(*own, strict=True) if own else ((), (), ())
            judged = len(verdicts) - verdicts.count(None)
            figures |= {
                f"{stage}.{way}.drawings": len(own),
                f"{stage}.{way}.seconds_per_mask": ratio(sum(seconds), sum(masks)),
                f"{stage}.{way}.judged": judged,
                f"{stage}.{way}.acceptance": ratio(verdicts.count("accepted"), judged),
            }
    return figures
