"""How much costly work one account may order. Each web process counts in its own memory."""

import math
import threading
from time import monotonic

from cachetools import LRUCache
from rest_framework.exceptions import Throttled
from rest_framework.request import Request


class Allowance:
    """A minute's worth may be spent at once, and comes back evenly."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._lock = threading.Lock()
        self._whole_again_at = LRUCache[object, float](10_000)

    def spend(self, request: Request, amount: int = 1) -> None:
        with self._lock:
            user, now = request.user.pk, monotonic()
            owed = max(0, self._whole_again_at.get(user, now) - now) + 60 * amount / self.per_minute
            if owed > 60:
                raise Throttled(math.ceil(owed - 60), "That is too many requests.")
            self._whole_again_at[user] = now + owed

    def refund(self, request: Request, amount: int) -> None:
        with self._lock:
            if (user := request.user.pk) in self._whole_again_at:
                self._whole_again_at[user] -= 60 * amount / self.per_minute


CROPPED_PIXELS = Allowance(600 * 10**6)
MODEL_CLICKS = Allowance(600)
# A request with a new answer earns a few back, so only polling and resending are ever held up.
WORK_REQUESTS, EARNED_BY_ANSWERING = Allowance(1200), 5
