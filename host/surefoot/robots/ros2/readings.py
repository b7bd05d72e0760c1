"""Poses as they arrive on a topic. Nothing here needs ROS."""

from collections import deque
from typing import NamedTuple

from surefoot.clock import Clock
from surefoot.geometry import Pose

STALE = 0.5  # seconds after which a stream's last reading no longer tells where the robot is
KEPT = 2000  # readings: some seconds of even the fastest odometry


class Reading(NamedTuple):
    """`stamp` is by the publisher's clock and `arrival` by ours, so the two need not agree."""

    pose: Pose
    stamp: float
    arrival: float


class Readings:
    """A topic's recent poses. One thread adds to it, and any may read."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._recent = clock, deque[Reading](maxlen=KEPT)

    def add(self, pose: Pose, stamp: float) -> None:
        """Take a message, unless it repeats the last one's stamp. A stamp of 0 stands for none."""
        if not (stamp and self.latest and stamp == self.latest.stamp):
            self._recent.append(Reading(pose, stamp, self._clock.now()))

    @property
    def latest(self) -> Reading | None:
        return self._recent[-1] if self._recent else None

    def fresh(self) -> Reading | None:
        """Return the latest reading, unless it is stale."""
        latest = self.latest
        return latest if latest and self._clock.now() - latest.arrival <= STALE else None

    def at(self, stamp: float) -> Reading | None:
        """Return the reading nearest to a stamp, unless none was taken at about that time."""
        nearest = min(self._recent.copy(), key=lambda one: abs(one.stamp - stamp), default=None)
        return nearest if nearest and abs(nearest.stamp - stamp) <= STALE else None
