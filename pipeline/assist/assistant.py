"""What the model's process does: answer clicks, and encode photos in between. It uses no database."""

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import msgspec
from cachetools import LRUCache
from shapely.geometry.base import BaseGeometry

from annotation.measures import overlap
from pipeline.assist.embeddings import Embeddings, Encoded
from pipeline.assist.messages import (
    AssistReply,
    Candidate,
    Inquiry,
    ModelDownError,
    NotYetError,
    Prompt,
    Status,
)
from pipeline.assist.outlines import Logits, moved, outline_of, parts_of
from pipeline.assist.pacing import Pacing
from pipeline.assist.windows import Window, first_windows, is_ambiguous, next_window

MOST_CANDIDATES = 3
SAME_IOU = 0.9
# Each takes 256 kB.
MASKS_KEPT = 1_000
TURN_SECONDS = 0.7
RELOAD_SECONDS = 300

log = logging.getLogger(__name__)


class Guess(NamedTuple):
    score: float
    window: Window
    logits: Logits
    outline: BaseGeometry


class Assistant:
    def __init__(self, model_name: str, cache_size: int) -> None:
        self.model_name = model_name
        self.status: Status = "loading"
        self.embeddings = Embeddings(cache_size)
        self.pacing = Pacing()
        # Held while a click is answered.
        self.turn = threading.Lock()
        self.offered = LRUCache[tuple[UUID, str | None], Guess](MASKS_KEPT)

    def run(self) -> None:
        """Load the model, then encode for ever."""
        while self.status != "ready":
            try:
                from pipeline.assist.model import Model

                self.model = Model(self.model_name, self._give_way)
                self.status = "ready"
            except Exception as error:
                self.status = "down"
                log.warning("Click-to-mask is off, as %s could not be loaded: %s", self.model_name, error)
                time.sleep(RELOAD_SECONDS)
        while True:
            self.embeddings.encode_next(self.model.encode)

    def _give_way(self) -> None:
        with self.turn:
            pass

    def expect(self, prompts: Sequence[Prompt]) -> None:
        self.embeddings.expect([window for prompt in prompts for window in first_windows(prompt)])

    def answer(self, inquiry: Inquiry) -> AssistReply:
        if self.status != "ready":
            raise ModelDownError
        if not self.turn.acquire(timeout=TURN_SECONDS):
            raise NotYetError
        try:
            return AssistReply([self._offer(inquiry, guess) for guess in self._guesses(inquiry)])
        finally:
            self.turn.release()

    def _guesses(self, inquiry: Inquiry) -> list[Guess]:
        prompt = inquiry.prompt
        last = self.offered.get((inquiry.assignment, prompt.request.previous))
        request = prompt.request if last else msgspec.structs.replace(prompt.request, previous=None)
        windows = [next_window(prompt, last.window, last.outline.bounds)] if last else first_windows(prompt)
        several = is_ambiguous(request)
        views = []
        for window, encoded in self._encoded(inquiry, windows):
            fed_back = moved(last.logits, last.window, window) if last else None
            masks = self.model.predict(encoded.embedding, window, request, fed_back, several)
            guesses = [Guess(score, window, logits, outline_of(logits, window)) for score, logits in masks]
            views.append([guess for guess in guesses if not guess.outline.is_empty])
        return _distinct(_ranked(views, windows))[: MOST_CANDIDATES if several else 1]

    def _encoded(self, inquiry: Inquiry, windows: Sequence[Window]) -> list[tuple[Window, Encoded]]:
        ready = []
        for window in windows:
            found = self.embeddings.get(window)
            ready_at = found.ready_at if found else None
            if self.pacing.may_answer(inquiry, window, ready_at, time.monotonic()) and found:
                ready.append((window, found))
        if len(ready) < len(windows):
            raise NotYetError
        return ready

    def _offer(self, inquiry: Inquiry, guess: Guess) -> Candidate:
        token = secrets.token_urlsafe(12)
        self.offered[inquiry.assignment, token] = guess
        return Candidate(parts_of(guess.outline, guess.window), token)


def _ranked(views: list[list[Guess]], windows: Sequence[Window]) -> list[Guess]:
    """Of two views, the close one speaks for what fits in it and the far one for the rest.

    The best of each goes first.
    """
    if len(views) > 1:
        far, close = views
        fitting = [guess for guess in close if windows[1].holds(guess.outline.bounds)]
        views = [[g for g in far if not (fitting and windows[1].holds(g.outline.bounds))], fitting]
    places = [(guess.score < max(each.score for each in view), guess) for view in views for guess in view]
    return [guess for _, guess in sorted(places, key=lambda place: (place[0], -place[1].score))]


def _distinct(guesses: Sequence[Guess]) -> list[Guess]:
    kept: list[Guess] = []
    for guess in guesses:
        if all(overlap(guess.outline, other.outline) < SAME_IOU for other in kept):
            kept.append(guess)
    return kept
