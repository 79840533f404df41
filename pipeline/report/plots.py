"""A report's values as charts and heat maps."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from annotation.charts import Chart, Series
from pipeline.report.values import Grid, Report, Spread

SHADES = 24
MOST_NAMED, MOST_RANKS = 10, 200
FREQUENCIES = {"r": "Rare (1–10)", "c": "Common (11–100)", "f": "Frequent (over 100)"}
# How the 1,203 categories of LVIS v1 divide.
LVIS_FREQUENCIES = {"r": 337, "c": 461, "f": 405}


class HeatMap(NamedTuple):
    title: str
    legend: str
    side: int
    # An SVG path for each opacity.
    shades: list[tuple[str, str]]


def heat_map(title: str, grid: Grid, legend: str) -> HeatMap:
    """`legend` is formatted with the highest value."""
    most, paths = max(map(max, grid)), defaultdict[int, str](str)
    for y, row in enumerate(grid):
        for x, value in enumerate(row):
            if value:
                paths[max(round(value / most * SHADES), 1)] += f"M{x} {y}h1v1h-1z"
    shades = [(f"{shade / SHADES:.2f}", path) for shade, path in paths.items()]
    return HeatMap(title, legend.format(most), len(grid), shades)


def histogram(title: str, spread: Spread, across: str, of: str, *, whole: bool = False) -> Chart:
    """Shares of all `of`. `whole` says that the values are whole numbers."""
    bins = [(low, high - whole) for low, high in pairwise(spread.edges)]
    labels = [f"{low:g}" if low == high else f"{low:g}–{high:g}" for low, high in bins]
    total = sum(spread.counts) or 1
    series = Series(f"Share of {of}", [count / total for count in spread.counts])
    return Chart(
        title, "bars", [*labels, f"{spread.edges[-1]:g}+"], [series], across, series.name, percent=True
    )


def long_tail(report: Report) -> Chart:
    last = len(report.by_category) - 1
    ranks = sorted({last * step // MOST_RANKS for step in range(MOST_RANKS + 1)})
    series = Series("Instances", [report.by_category[rank].instances for rank in ranks])
    labels = [f"{rank + 1:,}" for rank in ranks]
    return Chart(
        "Instances per category",
        "lines",
        labels,
        [series],
        "Category, by rank",
        "Instances",
        logarithmic=True,
    )


def largest(report: Report) -> Chart:
    named = report.by_category[:MOST_NAMED]
    series = Series("Instances", [each.instances for each in named])
    return Chart("Largest categories", "rows", [each.name for each in named], [series], "", "Instances")


def frequencies(report: Report) -> Chart:
    ours = Counter(each.frequency for each in report.by_category)
    series = [
        Series(name, [counts[key] / sum(counts.values()) for key in FREQUENCIES])
        for name, counts in (("This dataset", ours), ("LVIS v1", LVIS_FREQUENCIES))
    ]
    labels = [name.split()[0] for name in FREQUENCIES.values()]
    return Chart("Rare, common and frequent", "bars", labels, series, "", "Share of categories", percent=True)


def growth(report: Report) -> Chart:
    labels = [f"{images:,}" for images, _ in report.category_growth]
    series = Series("Categories", [categories for _, categories in report.category_growth])
    return Chart("Category growth", "lines", labels, [series], "Images, drawn at random", "Categories")
