"""What a datasheet is written from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pipeline.releases.census import Census
from pipeline.releases.moment import Moment


class Facts(NamedTuple):
    number: int
    # Read the database only through its `rows`.
    moment: Moment
    census: Census
    shares: Mapping[str, int]
    changes: dict[str, Any]
    manifests: dict[str, dict[str, Any]]


def share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    # Rounding must not turn "nearly all" into "all", nor "a few" into "none".
    return f"{min(max(part / whole, 0.001), 0.999) if 0 < part < whole else part / whole:.1%}"
