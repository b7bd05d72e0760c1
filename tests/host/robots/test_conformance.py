"""What every robot must do. A new robot adds one factory to `FACTORIES`."""

import math

import numpy as np
import pytest

from surefoot.errors import SurefootError
from surefoot.robots import Travel
from surefoot.robots.nxt import NxtRobot
from surefoot_sim.clock import VirtualClock
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort


def nxt():
    """Yield a robot that is not yet connected, and a function that says whether it is driven."""
    clock = VirtualClock()
    brick = VirtualBrick(clock)
    robot = NxtRobot(lambda: VirtualPort(brick, clock, np.random.default_rng(0)), clock)
    yield robot, lambda: any(motor.running for motor in brick.motors)


FACTORIES = [nxt]


@pytest.fixture(params=FACTORIES)
def subject(request):
    yield from request.param()


@pytest.mark.parametrize("travel", [(0.1, 0.1), (-0.08, -0.08), (-0.06, 0.06), (0.08, 0.0)])
def test_a_move_reports_what_was_done_and_ends_at_rest(subject, travel):
    robot, driven = subject
    with robot:
        motion = robot.move(Travel(*travel))
        assert motion.ending == "done"
        assert motion.travel == pytest.approx(travel, abs=0.02)
        assert not driven()


def test_a_robot_that_is_not_connected_refuses_to_move(subject):
    robot, driven = subject
    with pytest.raises(SurefootError, match="not connected"):
        robot.move(Travel(0.1, 0.1))
    assert not driven()


@pytest.mark.parametrize("metres", [math.nan, math.inf, 1e6])
def test_an_unbounded_move_is_refused(subject, metres):
    robot, driven = subject
    with robot:
        with pytest.raises(SurefootError):
            robot.move(Travel(0.1, metres))
        assert not driven()


def test_stopping_tending_and_closing_twice_leave_it_still(subject):
    robot, driven = subject
    with robot:
        robot.tend()
        robot.stop()
    robot.close()
    assert not driven()
