"""Every value that a dashboard's chart is drawn from, and the table that stands in for it."""

import json
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from frontend.pages.reasons import REASONS
from pipeline.stages import STAGES
from tests.recount.reading import compare, text_of
from tests.recount.rows import ratio, seconds_of

NAMES = {stage.title: name for name, stage in STAGES.items()}


def check_chart(figure, rows, figures, stage):
    """`stage` is None on the overview. Returns the chart's title."""
    chart = json.loads(figure.find("chart-of").get("data-chart"))
    title, labels = chart["title"], chart["labels"]
    drawn = {
        (series["name"], label): value
        for series in chart["series"]
        for label, value in zip(labels, series["values"], strict=True)
    }
    expected, rounding = _expected(chart, rows, figures, stage)
    # Zeros and gaps may be left out, and nothing else.
    assert _filled(drawn, expected) == pytest.approx(_filled(expected, drawn), abs=rounding), title
    for label, *cells in figure.iterfind(".//tbody/tr"):
        for series, cell in zip(chart["series"], cells, strict=True):
            compare(title, text_of(cell), drawn[series["name"], text_of(label)])
    return title


def _filled(values, others):
    return {key: values.get(key) or 0 for key in values | others}


def _expected(chart, rows, figures, stage):
    """The values by series and label, and how far rounding may move them."""
    work, settled = rows.work_at(stage) if stage else rows.work, rows.asked(stage, "settled")
    match chart["title"]:
        case "Answers by stage":
            return Counter(("Answers", STAGES[each.stage].title) for each in work), 0
        case "Answers per hour" | "Answers per day":
            bars = _bars(chart, work)
            return Counter((STAGES[each.stage].title, label) for label in bars for each in bars[label]), 0
        case "Seconds per answer":
            bars = _bars(chart, work).items()
            return {("Seconds", label): ratio(seconds_of(bar), len(bar)) for label, bar in bars}, 0.0501
        case "Hours of work" | "Modelled hours of work":
            return {
                (series, title): figures.get(f"{name}.{figure}", 0) / 3600
                for series, figure in (("Done", "seconds"), ("Forecast", "seconds_left"))
                for title, name in NAMES.items()
            }, 0.00501
        case "Decisions, by the answers they took":
            return Counter(("Decisions", str(len(each.votes))) for each in settled), 0
        case "How questions ended":
            return Counter(("Questions", each.outcome.replace("_", " ").capitalize()) for each in settled), 0
        case "Reasons given for rejected masks":
            return Counter(
                (f"Round {each.round}" if each.round else "Drafts", REASONS[reason])
                for each in rows.asked("verify", "settled")
                for vote in each.votes
                for reason in set(vote.content["reasons"])
                if each.outcome == "rejected"
            ), 0
    raise AssertionError(f"The recount knows no chart named “{chart['title']}”")


def _bars(chart, work):
    """The work under each label. Only what is older than 30 bars may be off the chart."""
    step = timedelta(**{chart["times"]: 1})
    starts = {label: datetime.fromisoformat(label) for label in chart["labels"]}
    assert chart["title"] in ("Seconds per answer", f"Answers per {chart['times'][:-1]}")
    assert all(later - start == step for start, later in pairwise(starts.values()))
    assert all(each.at < max(starts.values()) + step for each in work)
    assert len(starts) == 30 or all(each.at >= min(starts.values()) for each in work)
    return {label: [each for each in work if at <= each.at < at + step] for label, at in starts.items()}
