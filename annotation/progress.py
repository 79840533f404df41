"""How slow work says how far it has come."""

from collections.abc import Callable

# Gets how much is done, and the total.
OnProgress = Callable[[int, int], object]


def unwatched(*_: object) -> None:
    """The default, for when nobody asks."""
