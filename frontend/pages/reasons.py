"""Why a mask is rejected, in words. The workspace has the same ones in screens/rubric.ts."""

from collections.abc import Iterable

REASONS = {
    "spill": "Spills over",
    "missing_part": "Misses a part",
    "coarse": "Too coarse",
    "merged": "Merges objects",
    "wrong_object": "Wrong object",
}


def in_a_phrase(reasons: Iterable[str]) -> str:
    return ", ".join(REASONS[reason].lower() for reason in reasons)
