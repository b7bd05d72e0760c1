"""A pose source that misleads must pause the run, and no step that it spoiled may be trusted."""

import math

import numpy as np
import pytest

from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome, outcome_between
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.world import RobotWorld
from surefoot.poses.source import PoseSource
from surefoot.robots import Motion, Robot
from surefoot.runs.record import Paused
from surefoot_sim.clock import VirtualClock

ACTIONS = {"ahead": (0.08, 0.08), "back": (-0.08, -0.08), "left": (0, 0.045), "spin": (0.03, -0.03)}
TASK = NavigateTask(
    course={"bounds": {"box": [-9, -9, -5, -5]}, "goal": {"circle": [-6, -6, 0.1]}}
    | {"start": [-8, -8, 0], "resolution": 0.05},
    robot={"actions": ACTIONS},
)


def outcome_of(left, right):
    return Displacement((left + right) / 2, 0, (right - left) / 0.12)


class Lab(Robot, PoseSource):
    """An ideal robot, its tracker and its keeper. `fault(path)` is told after the `bad` moves."""

    present, longest_pause = True, 10

    def __init__(self, fault=None, bad=()):
        self.path, self.events, self.fault, self.bad = [Pose(-8, -8, 0)], [], fault, bad
        self.clock, self.rng = VirtualClock(), np.random.default_rng(0)
        rig = FloorRig(self, self, self, self.clock)
        self.world = RobotWorld(TASK, TASK.open_course(), rig, self.events.append)

    def move(self, travel):
        self.path.append(apply_outcome(self.path[-1], outcome_of(*travel)))
        return Motion(travel, "done")

    def locate(self, level=False):
        self.clock.sleep(0.1)
        pose = self.fault(self.path) if len(self.path) - 1 in self.bad else self.path[-1]
        return Pose(*self.rng.normal(pose, 0.0005))

    def nothing(self, *_): ...

    stop = pose = place_robot = stand_clear = nothing

    def drive(self, actions):
        """Return which steps were trusted, having checked that those are true."""
        pose, trust = self.world.reset(), []
        for action in actions:
            arrival = self.world.step(action)
            if arrival.trusted:
                outcome = outcome_between(pose, arrival.pose)
                np.testing.assert_allclose(outcome, outcome_of(*ACTIONS[action]), atol=0.005)
            pose = arrival.pose
            trust.append(arrival.trusted)
        return trust


FAULTS = {
    "freezes": lambda path: path[2],
    "replays": lambda path: path[-3],
    "starts again": lambda path: path[0],
    "jumps": lambda path: path[-1]._replace(y=path[-1].y + 0.3),
    "turns": lambda path: path[-1]._replace(heading=path[-1].heading + math.pi / 2),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("action", ["ahead", "left", "spin"])
@pytest.mark.parametrize("bad", [(3,), (3, 4, 5)])
def test_a_false_pose_pauses_and_teaches_nothing(fault, action, bad):
    lab = Lab(FAULTS[fault], bad)
    trust = lab.drive([action] * 9)
    assert trust[:3] == [True, True, False]
    assert trust[-2:] == [True, True]
    assert isinstance(lab.events[0], Paused)


def test_a_robot_may_come_back_to_where_it_has_been():
    lab = Lab()
    assert all(lab.drive(["ahead", "back"] * 3 + ["spin"] * 26 + ["left"] * 18))
    assert not lab.events


@pytest.mark.parametrize("bad", [(0,), (2,)])
def test_a_pose_that_stays_far_off_the_course_is_an_error(bad):
    with pytest.raises(InputError, match="same frame"):
        Lab(lambda path: Pose(0, 0, 0), bad).drive(["ahead"] * 3)
