from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something a user sent cannot be used. The message names the cause and is shown to them as it is."""


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Put a file's or a record's name in front of any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{culprit}: {error}") from error
