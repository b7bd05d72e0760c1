"""A ROS 2 base for tests: in virtual time with no ROS, or served by `surefoot sim ros2`."""

import math
import os
import subprocess
from collections import deque
from contextlib import contextmanager

import numpy as np
import pytest

from support.commands import COMMAND
from support.programs import running
from surefoot.geometry import Pose
from surefoot.robots.ros2.driver import Ros2Robot
from surefoot.robots.ros2.readings import Readings
from surefoot.robots.ros2.settings import Ros2Section
from surefoot.robots.ros2.simulated import NAMESPACE
from surefoot_sim.arena import Arena, Surface
from surefoot_sim.clock import VirtualClock
from surefoot_sim.ros2.base import TICK, VelocityBase

TOPICS = {"cmd_vel": f"{NAMESPACE}/cmd_vel", "odometry": f"{NAMESPACE}/odom"}
PERFECT_FLOOR = Arena([Surface()], np.zeros((1, 1), np.uint8), None, (0, 0), 1)


class Bench(VirtualClock):
    """A clock, and a link to a base that has no time-out, so that only a zero stops it.

    `report` turns the base's odometry into what is published, or None for nothing.
    """

    protocol = "none"

    def __init__(self, period=0.04, lag=0.0, **settings):
        super().__init__()
        section = Ros2Section(**settings)
        rng = np.random.default_rng(0)
        self.base = VelocityBase(PERFECT_FLOOR, section.track_gauge, math.inf, self, rng)
        self.robot = Ros2Robot(lambda: self, self, section.drive)
        self.odometry, self.commands, self.listening = Readings(self), [], True
        self.report = lambda pose: pose
        self._period, self._lag, self._due, self._under_way = period, lag, 0, deque()

    def sleep(self, seconds):
        for _ in range(round(seconds / TICK)):
            super().sleep(TICK)
            if self.now() >= self._due:
                self._due += self._period
                if pose := self.report(Pose(*self.base.odometry())):
                    self._under_way.append((pose, self.now()))
            while self._under_way and self._under_way[0][1] + self._lag <= self.now():
                self.odometry.add(*self._under_way.popleft())

    def at(self, seconds, happen):
        """Have something happen once, in the sleep that passes this time."""

        def report(pose):
            if self.now() >= seconds:
                self.report = usual
                happen()
            return usual(pose)

        usual, self.report = self.report, report

    def is_heard(self):
        return self.listening

    def command(self, speed, turn_rate):
        self.commands.append((speed, turn_rate))
        self.base.command(speed, turn_rate)

    def is_driven(self):
        return bool(self.commands) and any(self.commands[-1])

    def close(self):
        pass


@contextmanager
def private_network(folder):
    """Keep ROS on loopback, in a domain that no other test process is likely to have."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 80))
        for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            patch.delenv(name, raising=False)
        patch.setenv("ROS_HOME", str(folder))
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield


@contextmanager
def served_base(folder, *options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with private_network(folder), running(*COMMAND, "sim", "ros2", *options, **pipes) as base:
        assert NAMESPACE in base.stdout.readline()
        try:
            yield base
        finally:
            base.terminate()  # so that it frees its shared memory
            base.wait(20)
