"""How many requests a second one user may send to this gateway."""

import math
import time
from collections.abc import Callable

from factdesk.contracts.errors import TooMany

BURST_SECONDS = 10  # so many seconds' worth may come at once


class Rates:
    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second, self._clock = per_second, clock
        # When each user's requests so far would have ended, had they come at the allowed rate.
        self._paid_until: dict[str, float] = {}

    def admit(self, user_id: str) -> None:
        now = self._clock()
        until = max(self._paid_until.get(user_id, now), now) + 1 / self._per_second
        if (early := until - now - BURST_SECONDS) > 0:
            raise TooMany(
                f"you are past the limit of {self._per_second:g} requests a second",
                code="rate_limited",
                wait_seconds=math.ceil(early),
            )
        self._paid_until[user_id] = until
