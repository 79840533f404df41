"""The forecast and the bottleneck, worked out as docs/method.md and docs/leads.md describe them."""

import math
from datetime import timedelta

from pipeline.stages import STAGES
from tests.recount.rows import seconds_of

JUDGED_BY = {"verify": "segment", "review": "scene"}


def outlook(rows, counts):
    figures = _forecast(rows, counts)
    for stage in rows.project.stage_names:
        figures |= {f"{stage}.{name}": value for name, value in _staffing(rows, counts, stage).items()}
    return figures


def _forecast(rows, counts):
    finished = {sheet.id for sheet in rows.sheets if sheet.status == "finished" and not sheet.imported}
    unfinished = {sheet.id for sheet in rows.sheets if sheet.status in ("waiting", "spotting", "outlining")}
    stages = rows.project.stage_names
    if unfinished and len(finished) < 5:
        return {"basis": [5, len(finished)]}
    if any(rows.asked(stage, "open", "flagged") and not rows.work_at(stage) for stage in stages):
        return {"basis": []}
    figures = {"basis": [len(unfinished), len(finished)] if unfinished else []}
    for stage in stages:
        settled, unsettled = rows.asked(stage, "settled"), rows.asked(stage, "open", "flagged")
        per_image = sum(each.sheet_id in finished for each in settled) / max(len(finished), 1)
        done = sum(each.sheet_id in unfinished for each in settled)
        questions = max(round(per_image * len(unfinished)) - done, len(unsettled))
        answers = questions * (counts[f"{stage}.answers_per_decision"] or 1)
        answers = max(answers - sum(len(each.votes) for each in unsettled), _wanted(rows, stage))
        answers = round(answers / (1 - rows.rules.gold_share * (stage in rows.gold_stages)))
        seconds = answers * (counts[f"{stage}.seconds_per_answer"] or 0)
        figures |= {
            f"{stage}.questions_left": questions,
            f"{stage}.seconds_left": seconds,
            f"{stage}.cost_left": rows.price(stage, answers, seconds) * rows.with_fee,
        }
    left = sum(figures[f"{stage}.seconds_left"] for stage in stages)
    cost = sum(figures[f"{stage}.cost_left"] for stage in stages)
    return figures | {"seconds_left": left, "total_cost": counts["spent"] + cost} | _finish(rows, left)


def _finish(rows, left):
    week_ago = (rows.now - timedelta(days=7)).replace(minute=0, second=0, microsecond=0)
    recent = [each for each in rows.work if each.at >= week_ago]
    if not (worked := seconds_of(recent)):
        return {}
    span = (rows.now - max(week_ago, min(each.at for each in rows.work))).total_seconds()
    to_go = span * left / worked
    return {
        "finish": rows.now.timestamp() + to_go,
        "finish_in": to_go,
        "pace": [worked / 3600, len({each.member for each in recent}), span],
    }


def _wanted(rows, stage):
    return sum(each.wanted for each in rows.asked(stage, "open"))


def _staffing(rows, counts, stage):
    """What each kind of bottleneck would say, were it at this stage."""
    barring, rules = {stage, JUDGED_BY.get(stage)}, rows.rules
    workers = [
        member
        for member in rows.crew
        if not any(each.pause_reason and each.stage in barring for each in member.standings.all())
    ]
    untested = stage not in rows.gold_stages
    qualified = sum(untested or each.role == "lead" or stage in each.qualified for each in workers)
    for_one = min(STAGES[stage].most_answers(rules) + (stage in JUDGED_BY), rules.smallest_crew)
    hours = _wanted(rows, stage) * (counts[f"{stage}.seconds_per_answer"] or 0) / 3600
    more, untrained = max(for_one, math.ceil(hours)) - qualified, len(workers) - qualified
    why = [hours, qualified] if math.ceil(hours) > for_one else [qualified, for_one]
    stuck, missing = _stuck(rows, stage, workers), rules.smallest_crew - len(workers)
    last = max((each.at for each in rows.work), default=rows.now)
    return {
        "workers": len(workers),
        "qualified": qualified,
        "slow": more,
        "slow.remedy": [counts[f"{stage}.waiting"], *why, *[untrained] * (untrained >= more)],
        "stuck": missing if stuck else for_one,
        "stuck.remedy": [stuck, missing] if stuck else [],
        "idle": (rows.now - last).total_seconds(),
        "idle.remedy": [],
    }


def _stuck(rows, stage, workers):
    answered = {(each.topic, answer.member_id) for each in rows.questions for answer in each.answers.all()}
    return sum(
        all(each.id == question.author_id or (question.topic, each.id) in answered for each in workers)
        for question in rows.asked(stage, "open")
        if question.id not in rows.held and not question.for_leads
    )
