"""A chart as plain values. The browser draws it, on a page or in a report."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class Series(Struct):
    name: str
    values: Sequence[float | None]


class Chart(Struct):
    title: str
    kind: Literal["bars", "rows", "lines"]
    labels: Sequence[str]
    series: Sequence[Series]
    label_title: str = ""
    value_title: str = ""
    stacked: bool = False
    # Values are shares from 0 to 1.
    percent: bool = False
    logarithmic: bool = False
    # Labels are ISO times, shown in the reader's own time zone.
    times: Literal["", "hours", "days"] = ""
