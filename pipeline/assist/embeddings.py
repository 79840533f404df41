"""A bounded cache of encoded windows, and the order in which it is filled."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cachetools import LRUCache, TTLCache
from django.core.files.storage import default_storage
from PIL.Image import Image as Picture

from annotation.images.pixels import upright
from pipeline.assist.messages import ModelDownError
from pipeline.assist.windows import SIDE, Window

# The rest of the cache is left to crops that nobody could foresee.
SHARE_AHEAD = 0.75
# A page asks again and again while it waits, so a window not asked for this long is no longer wanted.
WANTED_SECONDS = 10
RETRY_SECONDS = 60

log = logging.getLogger(__name__)


class Encoded(NamedTuple):
    embedding: Any
    ready_at: float


class Embeddings:
    def __init__(self, size: int) -> None:
        self.changed = threading.Condition()
        self.cache = LRUCache[Window, Encoded](size)
        self.failed: TTLCache[Window, bool] = TTLCache(size, RETRY_SECONDS)
        # When each was first asked for.
        self.wanted: TTLCache[Window, float] = TTLCache(size, WANTED_SECONDS)
        self.expected: list[Window] = []

    def get(self, window: Window) -> Encoded | None:
        """One that is missing goes ahead of all that are only expected."""
        with self.changed:
            if window in self.failed:
                raise ModelDownError
            if window not in self.cache:
                self.wanted[window] = self.wanted.get(window, time.monotonic())
                self.changed.notify()
            return self.cache.get(window)

    def expect(self, windows: Sequence[Window]) -> None:
        with self.changed:
            self.expected = list(dict.fromkeys(windows))[: int(SHARE_AHEAD * self.cache.maxsize)]
            # Reading them makes them the last to be dropped.
            for window in reversed(self.expected):
                self.cache.get(window)
            self.changed.notify()

    def encode_next(self, encode: Callable[[Picture], Any]) -> None:
        """Waits until there is something to encode."""
        with self.changed:
            while not (window := self._next()):
                self.changed.wait()
        try:
            embedding = encode(_picture(window))
        except Exception:
            log.exception("Could not encode %s", window.photo.file)
            with self.changed:
                self.failed[window] = True
        else:
            with self.changed:
                self.cache[window] = Encoded(embedding, time.monotonic())

    def _next(self) -> Window | None:
        wanted = sorted(self.wanted, key=lambda window: self.wanted.get(window, 0))
        missing = (each for each in wanted + self.expected if each not in self.cache)
        window = next((each for each in missing if each not in self.failed), None)
        if window in self.expected:
            self.expected.remove(window)
        return window


def _picture(window: Window) -> Picture:
    photo = window.photo
    needed = min(1, SIDE / min(window.width, window.height))
    with default_storage.open(photo.file) as file:
        picture = upright(file.read(), math.ceil(needed * max(photo.width, photo.height)))
    across, down = picture.width / photo.width, picture.height / photo.height
    right, bottom = window.x + window.width, window.y + window.height
    return picture.crop((window.x * across, window.y * down, right * across, bottom * down))
