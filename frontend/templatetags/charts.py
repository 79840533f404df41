"""`{% chart value %}` draws a `Chart`. The page must load `built/charts.js`."""

from typing import Any

import msgspec
from django import template

from annotation.charts import Chart

register = template.Library()

# In the table that screen readers get in place of the picture.
MOST_ROWS = 24


@register.inclusion_tag("parts/chart.html")
def chart(chart: Chart) -> dict[str, Any]:
    step = len(chart.labels) // MOST_ROWS + 1
    rows = [
        (chart.labels[at], [_in_words(series.values[at], chart.percent) for series in chart.series])
        for at in range(0, len(chart.labels), step)
    ]
    return {"chart": chart, "spec": msgspec.json.encode(chart).decode(), "rows": rows}


def _in_words(value: float | None, percent: bool) -> str:
    return "–" if value is None else f"{value:.1%}" if percent else f"{round(value, 3):,}"
