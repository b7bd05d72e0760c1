"""How often a passage works, how long it takes and where it ends, from its attempts."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.mission import constants as const


class Attempt(NamedTuple):
    terrain: int  # before the edge
    succeeded: bool
    seconds: float
    delay: float  # seconds more than the prior prediction
    error: tuple[float, float, float] | None  # (ahead, left, turn) from the prior prediction
    link_lost: bool = False  # which counts against the place and not the skill


class Estimate:
    """One passage's statistics. The prior is its skill's checks and attempts at other gates."""

    def __init__(
        self, elsewhere: Callable[[], list[Attempt]] = list, checks: int = 0, failures: int = 0
    ) -> None:
        self.attempts: list[Attempt] = []
        self._elsewhere, self._checks, self._failures = elsewhere, checks, failures

    def chance(self, terrain: int, extra_risk: float = 0.0) -> float:
        """Return the chance of success from a terrain. `extra_risk` lowers only the prior."""
        own = [each for each in self.attempts if each.terrain == terrain][-const.ATTEMPTS_KEPT :]
        others = self._elsewhere() + [each for each in self.skill_tests if each.terrain != terrain]
        failures = self._failures + sum(not attempt.succeeded for attempt in others)
        attempts = self._checks + len(others) + const.PRIOR_ATTEMPTS
        borrowed = (1 - (failures + const.PRIOR_FAILURES) / attempts) * (1 - extra_risk)
        successes, weight = sum(attempt.succeeded for attempt in own), const.BORROWED_ATTEMPTS
        in_a_row = len([*takewhile(lambda attempt: not attempt.succeeded, reversed(own))])
        streak = const.REPEATED_FAILURE ** max(in_a_row - 1, 0)
        return (successes + weight * borrowed) / (len(own) + weight) * streak

    @property
    def skill_tests(self) -> list[Attempt]:
        """The attempts that tested the skill: those in which the link was not lost."""
        return [attempt for attempt in self.attempts if not attempt.link_lost]

    @property
    def unreliable(self) -> bool:
        failures = sum(not attempt.succeeded for attempt in self.skill_tests)
        return failures >= max(const.UNRELIABLE_FAILURES, len(self.skill_tests) / 2)

    @property
    def delay(self) -> float:
        delays = [attempt.delay for attempt in self._recent() if attempt.succeeded]
        return float(np.median(delays)) if delays else 0.0

    @property
    def overshoot(self) -> float:
        """Mean metres by which runs pass the prior prediction. The next aim allows for it."""
        errors = self._errors()
        return float(errors[:, 0].mean()) if len(errors) else 0.0

    def error(self, prior: Floats) -> tuple[Floats, Floats]:
        """Return the mean error about the next aim, and its spread for each row of priors."""
        errors = self._errors()
        mean = errors.sum(axis=0) / (len(errors) + const.PRIOR_SAMPLES)
        mean[0] = self.overshoot
        scatter = ((errors - mean) ** 2).sum(axis=0)
        variance = (const.PRIOR_SAMPLES * prior**2 + scatter) / (const.PRIOR_SAMPLES + len(errors))
        return mean * (0, 1, 1), np.sqrt(variance)

    def _recent(self) -> list[Attempt]:
        return (self.skill_tests or self._elsewhere())[-const.ATTEMPTS_KEPT :]

    def _errors(self) -> Floats:
        return np.array([each.error for each in self._recent() if each.error]).reshape(-1, 3)
