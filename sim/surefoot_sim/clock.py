"""Simulated time."""

import math
from collections.abc import Callable
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep(self, seconds: float) -> None: ...


class VirtualClock:
    """A clock that moves only when someone sleeps. Simulated devices catch up when next used."""

    def __init__(self) -> None:
        self._now, self._tick_at, self._tick_period = 0.0, math.inf, math.inf
        self._tick: Callable[[], None] = lambda: None

    def every(self, period: float, tick: Callable[[], None]) -> None:
        """Call `tick` now and then every `period`, whoever sleeps. It replaces any earlier one."""
        self._tick_at, self._tick_period, self._tick = self._now, period, tick

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        end = self._now + max(seconds, 0.0)
        while self._tick_at <= end:
            self._now, self._tick_at = self._tick_at, self._tick_at + self._tick_period
            self._tick()
        self._now = end
