"""Stepping through JSON text of any size.

Only the standard parser takes NaN, which must cost one record and not the whole file. It cannot stream,
so it is given one record at a time, and only where the fast parser gives up.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from annotation.errors import InputError

MAX_CHARACTERS = 2 * 1024**3
MAX_RECORD = 64 * 1024**2
CHUNK = 1024**2

# An object whose values are still JSON text.
Unparsed = dict[str, msgspec.Raw]

_SPACE = re.compile(r"\s*")
# Reaches to the last place where one object of a list follows another.
_TO_LAST_BREAK = re.compile(r".*\}(?=\s*,\s*\{)", re.DOTALL)
_DECODER = json.JSONDecoder()
_OBJECTS = msgspec.json.Decoder(list[Unparsed])


class Scanner:
    """A window that slides over JSON text."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._text = file, ""
        self._place = self._characters = self._lines_passed = 0
        self._tried_objects = False

    def peek(self) -> str:
        """The next character that is not a space. Empty at the end."""
        while True:
            self._place = _SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._slide():
                return self._text[self._place : self._place + 1]

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.error(f"Expecting {character!r}")
        self._place += 1

    def entries(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each entry of an object or a list, for the caller to read it."""
        self.expect(opening)
        if self.peek() != closing:
            yield
        while self.peek() != closing:
            self.expect(",")
            yield
        self._place += 1

    def objects(self) -> list[Unparsed]:
        """As many of a list's next objects as the window holds. None, if they must be read one by one."""
        if self._tried_objects:
            return []
        self._tried_objects = True
        run = _TO_LAST_BREAK.match(self._text, self._place)
        try:
            # A cut inside an object or a string, or past the list's end, cannot parse.
            objects = _OBJECTS.decode(f"[{run[0]}]") if run else []
        except (msgspec.DecodeError, RecursionError):
            return []
        self._place = run.end() if run else self._place
        return objects

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._place)
            except json.JSONDecodeError as error:
                if len(self._text) - self._place > MAX_RECORD:
                    cause = f"A record is malformed, or past the limit of {MAX_RECORD // 1024**2} MB"
                    raise self.error(cause) from error
                if not self._slide():
                    self._place = error.pos
                    raise self.error(error.msg) from error
                continue
            # The window may have cut a number short, as in "1e-".
            if len(self._text) - end > 2 or not self._slide():
                self._place = end
                return value

    def error(self, cause: str) -> ValueError:
        line = self._lines_passed + self._text.count("\n", 0, self._place) + 1
        return ValueError(f"{cause} (line {line:,})")

    def _slide(self) -> bool:
        more = self._file.read(max(CHUNK, len(self._text) - self._place))
        self._characters += len(more)
        if self._characters > MAX_CHARACTERS:
            raise InputError(f"It is larger than the limit of {MAX_CHARACTERS // 1024**3} GB.")
        if more:
            self._lines_passed += self._text.count("\n", 0, self._place)
            self._text, self._place = self._text[self._place :] + more, 0
            self._tried_objects = False
        return bool(more)
