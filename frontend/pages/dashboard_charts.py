"""The charts of the overview and the stage pages."""

from collections import Counter

from annotation.charts import Chart, Series
from frontend.pages.reasons import REASONS
from pipeline.dashboard.board import Dashboard, StageBoard
from pipeline.dashboard.rejections import ReasonCount
from pipeline.dashboard.throughput import Throughput


def overview_charts(board: Dashboard) -> list[Chart]:
    if not board.answers:
        return []
    titles = [stage.title for stage in board.stages]
    hours = [Series("Done", [_hours(stage.seconds) for stage in board.stages])]
    if (left := board.forecast.remaining) and left.answers:
        to_come = [_hours(stage.remaining.seconds if stage.remaining else 0) for stage in board.stages]
        hours.append(Series("Forecast", to_come))
    title = "Modelled hours of work" if board.progress.simulated else "Hours of work"
    effort = Chart(title, "rows", titles, hours, "", stacked=True)
    if _is_instant(board):
        answers = Series("Answers", [stage.answers for stage in board.stages])
        return [Chart("Answers by stage", "rows", titles, [answers]), effort]
    return [_answers_over_time(board.throughput, board.stages), effort]


def stage_charts(board: Dashboard, stage: StageBoard) -> list[Chart]:
    charts, flow = [], board.throughput
    if stage.stage in flow.answers and not _is_instant(board):
        bars = zip(flow.answers[stage.stage], flow.seconds[stage.stage], strict=True)
        each = Series(
            "Seconds", [round(seconds / answers, 1) if answers else None for answers, seconds in bars]
        )
        charts += [
            _answers_over_time(flow, [stage]),
            Chart("Seconds per answer", "lines", _times(flow), [each], times=flow.unit),
        ]
    if stage.settled:
        taken, ends = stage.decisions_by_answers, stage.outcomes
        outcomes = [outcome.replace("_", " ").capitalize() for outcome in ends]
        decisions = Series("Decisions", list(taken.values()))
        charts += [
            Chart(
                "Decisions, by the answers they took", "bars", list(map(str, taken)), [decisions], "Answers"
            ),
            Chart("How questions ended", "rows", outcomes, [Series("Questions", list(ends.values()))]),
        ]
    return charts


def reasons_chart(reasons: list[ReasonCount]) -> Chart:
    votes = Counter({(each.round, each.reason): each.votes for each in reasons})
    series = [
        Series(f"Round {round}" if round else "Drafts", [votes[round, reason] for reason in REASONS])
        for round in sorted({each.round for each in reasons})
    ]
    return Chart("Reasons given for rejected masks", "rows", list(REASONS.values()), series, stacked=True)


def _is_instant(board: Dashboard) -> bool:
    """A simulation gives all its answers at once, so the clock says nothing about it."""
    bars = zip(*board.throughput.answers.values(), strict=True)
    return board.progress.simulated and sum(map(any, bars)) <= 2


def _answers_over_time(flow: Throughput, stages: list[StageBoard]) -> Chart:
    none = [0] * len(flow.starts)
    series = [Series(stage.title, flow.answers.get(stage.stage, none)) for stage in stages]
    title = "Answers per hour" if flow.unit == "hours" else "Answers per day"
    return Chart(title, "bars", _times(flow), series, stacked=True, times=flow.unit)


def _times(flow: Throughput) -> list[str]:
    return [start.isoformat() for start in flow.starts]


def _hours(seconds: float) -> float:
    return round(seconds / 3600, 2)
