"""The slow change in how far the robot's moves go, as when its battery sags."""

import math

from surefoot.navigate import constants as const


class Drift:
    """A Kalman filter on the gain of all moves, so that ground not visited lately keeps up."""

    def __init__(self) -> None:
        self.gain = 1.0
        self._variance = 0.0  # relative to the gain

    def observe(self, gain: float, variance: float) -> None:
        """Update from one measurement of the gain, whose `variance` is relative to the gain."""
        self._variance += const.DRIFT_RATE**2
        spread = math.sqrt(self._variance + variance)
        residual = min(max((gain / self.gain - 1) / spread, -const.DRIFT_CLIP), const.DRIFT_CLIP)
        kalman_gain = self._variance / spread**2
        self.gain *= math.exp(kalman_gain * residual * spread)
        self._variance *= 1 - kalman_gain
