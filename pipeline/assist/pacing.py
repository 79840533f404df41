"""Keeping gold and work equally quick, whichever of them the cache happens to favour.

The first time that a worker needs a window, they wait for the longer of its real delay and one drawn from the
recent real delays of the other kind. Both kinds then wait for the longer of a gold delay and a work delay.
"""

import random
import threading
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass

from cachetools import LRUCache, TTLCache

from pipeline.assist.messages import Inquiry
from pipeline.assist.windows import Window

# Few, or work would go on waiting like cold gold long after gold is cached.
RECENT = 5
RECENT_SECONDS = 1800
LONGEST_SECONDS = 30


@dataclass
class Wait:
    since: float
    at_least: float
    measured: bool = False


class Pacing:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.waits = LRUCache[tuple[int, Window], Wait](20_000)
        self.delays: TTLCache[Hashable, deque[float]] = TTLCache(1_000, RECENT_SECONDS)

    def may_answer(self, inquiry: Inquiry, window: Window, ready_at: float | None, now: float) -> bool:
        """`ready_at` is when the window was encoded, if it has been."""
        kind, other = ((inquiry.project, window.is_crop, gold) for gold in (inquiry.gold, not inquiry.gold))
        with self.lock:
            fresh = Wait(now, random.choice(self.delays.get(other) or [0]))
            wait = self.waits.setdefault((inquiry.member, window), fresh)
            if ready_at is None:
                return False
            if not wait.measured:
                wait.measured = True
                self.delays[kind] = delays = self.delays.get(kind) or deque(maxlen=RECENT)
                delays.append(min(max(0, ready_at - wait.since), LONGEST_SECONDS))
            return now >= wait.since + wait.at_least
