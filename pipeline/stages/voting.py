"""Settling a yes-or-no question."""

from collections.abc import Sequence

from pipeline.stages.base import AskMore


def first_to(votes: Sequence[bool], *, yes: int, no: int) -> bool | AskMore:
    """The side that reaches its count wins. If both have, the answer is no, which is the cautious one."""
    ayes = sum(votes)
    noes = len(votes) - ayes
    if noes >= no:
        return False
    if ayes >= yes:
        return True
    return AskMore(min(yes - ayes, no - noes))
