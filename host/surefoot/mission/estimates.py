"""How often a passage works, how long it takes and where it ends, from its attempts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats

MEMORY = 30  # attempts, so that wear is followed
BORROWED_ATTEMPTS = 12  # what all that is known from elsewhere is worth at one gate
PRIOR_FAILURES, PRIOR_ATTEMPTS = 0.125, 12  # what is not yet tried fails once in a hundred
DISCREDIT = 3  # failures, if they are half of all attempts
PRIOR_SAMPLES = 1.5  # attempts that the first reckoning of where it ends is worth


class Attempt(NamedTuple):
    terrain: int  # before the edge
    succeeded: bool
    seconds: float
    late: float  # seconds over what was reckoned before any attempt
    error: tuple[float, float, float] | None  # likewise: further, to the left, and turned
    silent: bool = False  # the link dropped, which counts against the place and not the skill


class Estimate:
    """For one gate. It borrows from the same skill at other gates, and from the skill's checks."""

    def __init__(
        self, elsewhere: Callable[[], list[Attempt]] = list, checks: int = 0, failures: int = 0
    ) -> None:
        self.attempts: list[Attempt] = []
        self._elsewhere, self._checks, self._failures = elsewhere, checks, failures

    def chance(self, terrain: int, misgiving: float = 0.0) -> float:
        """`misgiving` is the risk added for ground that may not suit it, until that is tried."""
        own = [attempt for attempt in self.attempts if attempt.terrain == terrain][-MEMORY:]
        others = self._elsewhere() + [each for each in self.tests if each.terrain != terrain]
        failures = self._failures + sum(not attempt.succeeded for attempt in others)
        borrowed = 1 - (failures + PRIOR_FAILURES) / (self._checks + len(others) + PRIOR_ATTEMPTS)
        borrowed *= 1 - misgiving
        successes = sum(attempt.succeeded for attempt in own)
        return (successes + BORROWED_ATTEMPTS * borrowed) / (len(own) + BORROWED_ATTEMPTS)

    @property
    def tests(self) -> list[Attempt]:
        """The attempts that say something of the skill."""
        return [attempt for attempt in self.attempts if not attempt.silent]

    @property
    def discredited(self) -> bool:
        failures = sum(not attempt.succeeded for attempt in self.tests)
        return failures >= max(DISCREDIT, len(self.tests) / 2)

    @property
    def delay(self) -> float:
        delays = [attempt.late for attempt in self._best_known() if attempt.succeeded]
        return float(np.median(delays)) if delays else 0.0

    @property
    def overshoot(self) -> float:
        """Metres by which it goes further than was first reckoned. The next aim allows for it."""
        errors = self._errors()
        return float(errors[:, 0].mean()) if len(errors) else 0.0

    def error(self, prior: Floats) -> tuple[Floats, Floats]:
        """Return the mean and, for each row of prior spreads, the spread about the next aim."""
        errors = self._errors()
        mean = errors.sum(axis=0) / (len(errors) + PRIOR_SAMPLES)
        mean[0] = self.overshoot
        scatter = ((errors - mean) ** 2).sum(axis=0)
        variance = (PRIOR_SAMPLES * prior**2 + scatter) / (PRIOR_SAMPLES + len(errors))
        return mean * (0, 1, 1), np.sqrt(variance)

    def _best_known(self) -> list[Attempt]:
        return (self.tests or self._elsewhere())[-MEMORY:]

    def _errors(self) -> Floats:
        return np.array([each.error for each in self._best_known() if each.error]).reshape(-1, 3)
