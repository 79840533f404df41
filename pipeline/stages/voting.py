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


def by_weight(weights: Sequence[float], *, yes: float, no: float, most: int) -> bool | AskMore:
    """Sum the votes' log-odds until either threshold is reached. Undecided at the cap, the answer is no."""
    total = sum(weights)
    if total >= yes:
        return True
    return False if total <= no or len(weights) >= most else AskMore(1)


def outcome_of(verdict: bool | AskMore, *, yes: str, no: str) -> str | AskMore:
    if isinstance(verdict, AskMore):
        return verdict
    return yes if verdict else no
