"""Tests that every robot, pose source and agent must pass. They need pytest.

Subclass one in a test file of your own, and name your part:

    class TestMyRover(RobotConformance):
        kind = "mine:Rover"
        settings = {"port": "/dev/ttyUSB0"}

The robot's tests move it by up to 0.5 m, so lift its wheels off the floor.
"""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pytest

from surefoot.errors import SurefootError
from surefoot.geometry import Displacement, Pose, apply_outcome, has_moved
from surefoot.navigate import Navigator
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.agents.agent import PluginAgent
from surefoot.navigate.course import Course
from surefoot.plugins import START_SECONDS, Plugin
from surefoot.poses.source import PoseSource
from surefoot.robots.robot import Robot, Travel
from surefoot.settings.loading import validate
from surefoot.tasks.task import DeviceTables

STOPPING_SECONDS = 1.0
STEPS = 30


class RobotConformance:
    """What a run relies on in a robot."""

    kind: ClassVar[str]
    settings: ClassVar[dict[str, Any]] = {}

    @pytest.fixture
    def robot(self) -> Robot:
        """The robot as a run gets it, not yet connected."""
        tables = validate(DeviceTables, {"robot": self.settings | {"kind": self.kind}}, "the test")
        return tables.robot.real_robot(None)

    def is_driven(self) -> bool:
        """Tell whether a motor has power. Override this if your test can see that."""
        return False

    @pytest.mark.parametrize("travel", [(0.1, 0.1), (-0.08, -0.08), (-0.06, 0.06), (0.08, 0.0)])
    def test_a_move_reports_what_was_done(self, robot: Robot, travel: tuple[float, float]) -> None:
        with robot:
            motion = robot.move(Travel(*travel))
            assert motion.ending == "done"
            assert motion.travel == pytest.approx(travel, abs=0.02)
            assert not self.is_driven()

    def test_a_move_is_refused_unless_connected_and_bounded(self, robot: Robot) -> None:
        with pytest.raises(SurefootError, match="not connected"):
            robot.move(Travel(0.1, 0.1))
        with robot:
            for metres in (math.nan, math.inf, 1e6):
                with pytest.raises(SurefootError):
                    robot.move(Travel(0.1, metres))
                assert not self.is_driven()

    def test_a_stop_from_another_thread_ends_a_move(self, robot: Robot) -> None:
        with robot, ThreadPoolExecutor(1) as pool:
            moving = pool.submit(robot.move, Travel(0.5, 0.5))
            wait([moving], 0.3)
            robot.stop()
            assert wait([moving], STOPPING_SECONDS).done, "the move went on after the stop"
            assert moving.result().ending in ("stopped", "done")
            robot.tend()  # which raises if the stop did

    def test_a_stop_holds_across_connections_until_it_is_rearmed(self, robot: Robot) -> None:
        with robot:
            robot.check_armed()
            robot.tend()
            robot.stop()
            with pytest.raises(SurefootError, match="was stopped"):
                robot.move(Travel(0.05, 0.05))
        robot.close()
        assert not self.is_driven()
        with robot:
            robot.connect()
            robot.health().check_battery()
            with pytest.raises(SurefootError, match="was stopped"):
                robot.check_armed()
            robot.rearm()
            assert robot.move(Travel(0.05, 0.05)).ending == "done"


class PoseSourceConformance:
    """What a run relies on in a pose source. The robot must stand still where it can be seen."""

    kind: ClassVar[str]
    settings: ClassVar[dict[str, Any]] = {}

    @pytest.fixture
    def source(self) -> Iterator[PoseSource]:
        tables = validate(DeviceTables, {"pose": self.settings | {"kind": self.kind}}, "the test")
        assert tables.pose
        with closing(tables.pose.open(None)) as source:
            yield source

    def test_it_finds_the_robot_in_metres_and_radians(self, source: PoseSource) -> None:
        x, y, heading = source.locate()
        assert max(abs(x), abs(y)) <= 100, "give metres, not millimetres"
        assert abs(heading) <= 2 * math.tau, "give radians, not degrees"

    def test_a_robot_at_rest_does_not_seem_to_move(self, source: PoseSource) -> None:
        first = source.locate()
        assert not any(has_moved(first, source.locate()) for _ in range(10))


class AgentConformance:
    """What a run relies on in an agent."""

    kind: ClassVar[str]
    moves: ClassVar = {
        "a": Displacement(0.02, 0, 0.5),
        "b": Displacement(0.1, 0, 0),
        "c": Displacement(0.02, 0, -0.5),
    }

    def test_the_same_seed_and_steps_give_the_same_actions(self) -> None:
        assert self._drive(self._navigator(1)) == self._drive(self._navigator(1))

    def test_it_learns_from_steps_that_it_did_not_choose_as_a_resume_needs(self) -> None:
        resumed = self._navigator(1)
        for pose, action, next_pose in self._drive(self._navigator(2)):
            resumed.observe(pose, action, next_pose)
        assert len(self._drive(resumed)) == STEPS

    def test_a_step_may_end_in_the_goal_or_off_the_course(self) -> None:
        navigator = self._navigator(0)
        navigator.observe((1.35, 0.6, 0), "b", (1.45, 0.6, 0))
        navigator.observe((0.05, 0.6, math.pi), "b", (-0.05, 0.6, math.pi))
        assert navigator.act((0.3, 0.6, 0)) in self.moves

    def _navigator(self, seed: int) -> Navigator[str]:
        y, x = np.mgrid[:60, :80] * 0.02
        self._course = Course((x > 0.8).astype(int), y > 0.1, x > 1.4, 0.02)
        agent = partial(PluginAgent, Plugin(AGENTS, self.kind, None, START_SECONDS))
        return Navigator(self._course, self.moves, agent, seed)

    def _drive(self, navigator: Navigator[str]) -> list[tuple[Pose, str, Pose]]:
        steps, pose = [], (start := Pose(0.3, 0.6, 0))
        for _ in range(STEPS):
            after = apply_outcome(pose, self.moves[action := navigator.act(pose)])
            navigator.observe(pose, action, after)
            steps.append((pose, action, after))
            pose = start if self._course.ending(pose, after) else after
        return steps
