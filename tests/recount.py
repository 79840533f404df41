"""A dashboard's numbers, worked out again row by row. It shares no code with the dashboard or the ledger."""

from collections import Counter
from itertools import product

import pytest

from annotation.models import Mask, Negative, Pair
from pipeline.models import Answer, Assignment

READ_FIGURES = "nodes => nodes.map((node) => [node.dataset.figure, node.textContent])"
# What no row can confirm.
NOT_COUNTS = (
    "bottleneck",
    "finish",
    "total_cost",
    "seconds_left",
    "cost_left",
    "precision",
    "waiting_for_lead",
)
UNITS = {"s": 1, "min": 60, "h": 3600}


def recount(project):
    """By `data-figure` name. Money is in whole units of the currency."""
    sheets = list(project.sheets)
    statuses = Counter(sheet.status for sheet in sheets)
    kind = "amodal" if project.workflow == "amodal" else "visible"
    spotted = {pair.category_id for pair in Pair.objects.filter(sheet__in=sheets)}
    figures = Counter(
        images=len(sheets),
        images_finished=statuses["finished"],
        images_in_progress=statuses["spotting"] + statuses["outlining"],
        masks=Mask.objects.filter(instance__pair__sheet__in=sheets, status="accepted", kind=kind).count(),
        negatives=Negative.objects.filter(sheet__in=sheets).count(),
    )
    if project.workflow == "lvis" and statuses["outlining"] + statuses["finished"]:
        figures["unspotted"] = sum(category.id not in spotted for category in project.vocabulary)
    _count_questions(project, figures)
    _count_answers(project, figures)
    _count_assistance(project, figures)
    for prefix in ["", *(f"{stage}." for stage in project.stage_names)]:
        for name, part, whole in [
            ("gold_accuracy", "gold_right", "gold_answers"),
            ("seconds_per_answer", "seconds", "answers"),
            ("answers_per_decision", "deciding", "settled"),
        ]:
            total = figures[prefix + whole]
            figures[prefix + name] = figures[prefix + part] / total if total else None
    figures["spent"] = figures["cost"] * (1 + _fee_percent(project) / 100)
    return figures


def _count_questions(project, figures):
    leases = Assignment.objects.filter(member__project=project, state="leased")
    held = {lease.question_id for lease in leases}
    for question in project.questions.prefetch_related("answers"):
        stage, round = question.stage, question.round
        if question.state == "open":
            figures[f"{stage}.{'leased' if question.id in held else 'waiting'}"] += 1
        elif question.state == "flagged":
            figures[f"{stage}.flagged"] += 1
        elif question.state == "settled":
            votes = [answer for answer in question.answers.all() if answer.counted]
            figures[f"{stage}.settled"] += 1
            figures[f"{stage}.deciding"] += len(votes)
            figures[f"{stage}.took.{len(votes)}"] += 1
            figures[f"{stage}.ended.{question.outcome}"] += 1
            figures[f"{stage}.judged.{round}"] += 1
            if question.outcome in ("rejected", "returned"):
                figures.update([f"{stage}.rejected", f"{stage}.rejected.{round}"])
                for vote in votes:
                    figures.update(f"reason.{round}.{each}" for each in set(vote.content.get("reasons", [])))


def _count_answers(project, figures):
    rates = list(project.rates.order_by("since", "id"))
    answers = Answer.objects.filter(member__project=project).select_related(
        "question", "assignment", "member"
    )
    busy_until = {}
    for answer in answers.order_by("id"):
        stage, seconds = answer.question.stage, answer.seconds
        if not project.simulated:
            # No moment is credited twice, or before the task was given.
            began = max(answer.assignment.leased_at.timestamp(), busy_until.get(answer.member_id, 0))
            seconds = max(0, min(seconds, answer.created_at.timestamp() - began))
            busy_until[answer.member_id] = began + seconds
        cost = 0
        for rate in rates:
            if rate.since <= answer.created_at and answer.member.role == "worker":
                cost = (rate.per_hour * seconds / 3600 + rate.per_answer.get(stage, 0)) / 1e6
        is_gold = answer.right is not None and answer.assignment.purpose != "training"
        for prefix in ("", f"{stage}."):
            figures[prefix + "answers"] += 1
            figures[prefix + "seconds"] += seconds
            figures[prefix + "cost"] += cost
            figures[prefix + "gold_answers"] += is_gold
            figures[prefix + "gold_right"] += is_gold and answer.right


def _count_assistance(project, figures):
    settled = project.questions.filter(state="settled")
    for answer in Answer.objects.filter(question__in=settled, counted=True).select_related("question"):
        question, content = answer.question, answer.content
        if question.stage == "scene":
            hows = [region.get("assistance") for region in content["regions"]]
            names, verdict = [], settled.filter(stage="review", key=str(answer.id)).first()
        elif content.get("result", {}).get("kind") == "outline":
            hows = [content["result"].get("assistance")]
            names = [how for how in hows if how]
            verdict = settled.filter(
                stage="verify", instance=question.instance_id, round=question.round
            ).first()
        else:
            continue
        for name in [*names, "assisted" if any(hows) else "hand"]:
            way = f"{question.stage}.{name}."
            figures[way + "drawings"] += 1
            figures[way + "masks"] += len(hows)
            figures[way + "seconds"] += answer.seconds
            figures[way + "judged"] += bool(verdict)
            figures[way + "accepted"] += bool(verdict) and verdict.outcome == "accepted"
    for stage, name in product(project.stage_names, ["hand", "assisted", "picked", "refined", "edited"]):
        way = f"{stage}.{name}."
        for ratio, part, whole in [
            ("seconds_per_mask", "seconds", "masks"),
            ("acceptance", "accepted", "judged"),
        ]:
            total = figures[way + whole]
            figures[way + ratio] = figures[way + part] / total if total else None


def _fee_percent(project):
    return float(type(project).objects.values_list("terms__fee_percent", flat=True).get(pk=project.pk) or 0)


def check_figures(shown, project):
    """`shown` holds each figure's name and text, as a page has them. Returns the names that were checked."""
    expected = recount(project)
    counts = [(name, text.strip()) for name, text in shown if not name.endswith(NOT_COUNTS)]
    for name, text in counts:
        assert _read(text) == expected[name], f"{name} shows {text}, and the recount is {expected[name]}"
    return {name for name, _ in counts}


def check_page(page, project):
    """Check every figure on the overview or stage page that a Playwright page shows."""
    return check_figures(page.eval_on_selector_all("[data-figure]", READ_FIGURES), project)


def _read(text):
    """As a value that equals whatever could have been rounded to it."""
    if text == "–":
        return None
    digits, _, unit = text.lstrip("$€£").rstrip("%").replace(",", "").partition(" ")
    if digits.isdigit() and not unit:
        return int(digits)
    scale = 0.01 if text.endswith("%") else UNITS.get(unit, 1)
    return pytest.approx(float(digits) * scale, abs=1.01 * scale / 10 ** len(digits.partition(".")[2]))
