"""A differential base that follows velocity commands. It needs no ROS."""

import math
import threading

import numpy as np

from surefoot_sim.arena import Arena
from surefoot_sim.clock import Clock
from surefoot_sim.wheels import Chassis

TICK = 0.01  # seconds
TOP_SPEED, ACCELERATION = 0.4, 1.0  # of a wheel, in m/s and m/s²

Triple = tuple[float, float, float]


class VelocityBase:
    """Two wheels that slip on an arena. They stop `timeout` seconds after the last command."""

    def __init__(
        self, arena: Arena, gauge: float, timeout: float, clock: Clock, rng: np.random.Generator
    ) -> None:
        self._chassis, self._gauge = Chassis(arena, gauge, gauge, rng), gauge
        self._timeout, self._clock, self._lock = timeout, clock, threading.RLock()
        self._wanted = self._speeds = (0.0, 0.0)
        self._odometry = (0.0, 0.0, 0.0)
        self._time = self._commanded_at = clock.now()

    def command(self, speed: float, turn_rate: float) -> None:
        with self._lock:
            self._catch_up()
            swing = turn_rate * self._gauge / 2
            self._wanted, self._commanded_at = (speed - swing, speed + swing), self._time

    def odometry(self) -> Triple:
        """Return the pose by the wheels' turning, which knows nothing of slip or being carried."""
        with self._lock:
            self._catch_up()
            return self._odometry

    def true_pose(self) -> Triple:
        with self._lock:
            self._catch_up()
            return self._chassis.pose

    def place(self, x: float, y: float, heading: float) -> None:
        with self._lock:
            self._catch_up()
            self._chassis.pose = (x, y, heading)

    def _catch_up(self) -> None:
        while self._time + TICK <= self._clock.now():
            self._time += TICK
            if self._time > self._commanded_at + self._timeout:
                self._wanted = (0.0, 0.0)
            left, right = map(_approach, self._speeds, self._wanted)
            self._speeds = left, right
            if left or right:
                self._roll(left * TICK, right * TICK)

    def _roll(self, left: float, right: float) -> None:
        self._chassis.roll(left, right)
        x, y, heading = self._odometry
        ahead, turn = (left + right) / 2, (right - left) / self._gauge
        way = heading + turn / 2
        self._odometry = (x + ahead * math.cos(way), y + ahead * math.sin(way), heading + turn)


def _approach(speed: float, wanted: float) -> float:
    """Return a wheel's speed one tick later."""
    step = ACCELERATION * TICK
    return min(max(wanted, speed - step, -TOP_SPEED), speed + step, TOP_SPEED)
