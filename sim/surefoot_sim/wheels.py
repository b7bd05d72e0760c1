"""Two wheels or tracks that slip on an arena's surfaces."""

import math

import numpy as np

from surefoot_sim.arena import Arena, Surface

STRIDE = 0.004  # metres of rolling between updates
GRIP_LENGTH = 0.04  # metres over which a wheel's grip changes
SNAG_LENGTH = 0.03  # mean metres that a snagged wheel spins before it grips


class _Wheel:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._noise = rng.standard_normal(2)
        self._snagged_for = 0.0

    def roll(self, travel: float, surface: Surface) -> tuple[float, float]:
        """Return how far the hub moves ahead and sideways."""
        rolled = abs(travel)
        kept = math.exp(-rolled / GRIP_LENGTH)
        self._noise = kept * self._noise + math.sqrt(1 - kept**2) * self._rng.standard_normal(2)
        if self._rng.random() < surface.sticking * rolled:
            self._snagged_for = self._rng.exponential(SNAG_LENGTH)
        if self._snagged_for > 0:
            self._snagged_for -= rolled
            return 0.0, 0.0
        along, across = self._noise.tolist()
        grip = max(1 - surface.slip + surface.scatter * along, 0)
        return travel * grip, rolled * surface.scatter * across


class Chassis:
    """Two wheels, `gauge` metres apart, that each slip on the surface under them.

    It turns as if they were `turning_gauge` apart. Its `pose` is the axle's middle.
    """

    def __init__(
        self, arena: Arena, gauge: float, turning_gauge: float, rng: np.random.Generator
    ) -> None:
        self._arena, self._gauge, self._turning_gauge = arena, gauge, turning_gauge
        self._wheels = _Wheel(rng), _Wheel(rng)
        self.pose = (0.0, 0.0, 0.0)

    def roll(self, left: float, right: float) -> None:
        """Turn the wheels by so many metres, which should be about a `STRIDE` at most."""
        x, y, heading = self.pose
        ground, rolled = self._arena.surface_at(x, y), (abs(left) + abs(right)) / 2
        dx, dy = -math.sin(heading) * self._gauge / 2, math.cos(heading) * self._gauge / 2
        left, left_slide = self._wheels[0].roll(left, self._arena.surface_at(x + dx, y + dy))
        right, right_slide = self._wheels[1].roll(right, self._arena.surface_at(x - dx, y - dy))
        ahead, sideways = (left + right) / 2, (left_slide + right_slide) / 2
        turn = (right - left) / self._turning_gauge + ground.veer * ahead
        cos, sin = math.cos(heading + turn / 2), math.sin(heading + turn / 2)
        self.pose = (
            x + cos * ahead - sin * sideways + ground.pull[0] * rolled,
            y + sin * ahead + cos * sideways + ground.pull[1] * rolled,
            heading + turn,
        )
