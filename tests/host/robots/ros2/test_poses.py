"""Poses from topics, in virtual time."""

import math
from types import SimpleNamespace

import pytest
from scipy.spatial.transform import Rotation

from support.ros import Bench
from surefoot.errors import NotSeenError
from surefoot.geometry import Pose, outcome_between
from surefoot.poses.ros2 import CarriedEstimates, StreamedPoses
from surefoot.robots import Travel
from surefoot.robots.ros2.node import planar
from surefoot.robots.ros2.readings import Readings


def message(x, quaternion):
    orientation = SimpleNamespace(**dict(zip("xyzw", quaternion, strict=True)))
    return SimpleNamespace(position=SimpleNamespace(x=x, y=2.0), orientation=orientation)


@pytest.mark.parametrize("heading", [-3, -1, 0, 2])
def test_a_tilted_robots_heading_is_as_seen_from_above(heading):
    quaternion = Rotation.from_euler("ZYX", (heading, 0.2, -0.3)).as_quat()
    for scale in (1, -2):
        assert planar(message(-1, scale * quaternion)) == pytest.approx((-1, 2, heading))


@pytest.mark.parametrize(("x", "w"), [(math.nan, 1), (3e38, 1), (0, 0), (0, math.inf)])
def test_a_trackers_ways_of_saying_lost_are_no_pose(x, w):
    assert planar(message(x, (0, 0, 0, w))) is None


def test_a_stream_is_located_by_a_message_that_came_after_the_question():
    bench = Bench(period=0.4)
    bench.report = lambda pose: Pose(bench.now(), 0, 0)
    bench.sleep(0.5)
    assert StreamedPoses("/pose", bench.odometry, bench).locate().x > 0.5


@pytest.mark.parametrize("repeats", [False, True])
def test_a_stream_that_is_silent_or_repeats_its_last_message_is_lost(repeats):
    bench = Bench()
    source = StreamedPoses("/pose", bench.odometry, bench)
    assert source.locate() == (0, 0, 0)
    last = bench.odometry.latest
    bench.report = lambda pose: bench.odometry.add(last.pose, last.stamp) if repeats else None
    with pytest.raises(NotSeenError, match="no new pose comes on /pose"):
        source.locate()
    assert source.pose() is None


class Localiser:
    """Gives the true pose when it is asked and `running`. The map is turned from the odometry."""

    def __init__(self):
        self.bench, self.running = Bench(), True
        self.bench.base.place(-3, 1, 2)
        self.estimates = Readings(self.bench)
        self.source = CarriedEstimates(
            ("/amcl_pose", "/odom"), self.estimates, self.bench.odometry, self.ask, self.bench
        )

    def estimate(self):
        return Pose(*self.bench.base.true_pose()), self.bench.now()

    def ask(self):
        if self.running:
            self.estimates.add(*self.estimate())

    def error(self):
        return math.hypot(*outcome_between(self.source.locate(), self.estimate()[0]))


def test_an_estimate_holds_while_the_robot_rests_and_is_carried_forward_when_it_moves():
    amcl = Localiser()
    assert amcl.error() < 1e-6
    amcl.running = False
    amcl.bench.sleep(120)  # which is longer than odometry is kept
    with amcl.bench.robot as robot:
        robot.move(Travel(0.15, 0.2))
    assert amcl.error() < 1e-3


def test_a_late_estimate_is_carried_from_the_time_of_its_stamp():
    amcl, taken = Localiser(), []
    amcl.running = False
    amcl.bench.at(1, lambda: taken.extend(amcl.estimate()))
    with amcl.bench.robot as robot:
        robot.move(Travel(0.4, 0.4))
    amcl.estimates.add(*taken)
    assert amcl.error() < 0.01


@pytest.mark.parametrize("travel", [(0.7, 0.7), (-0.1, 0.1)])
def test_odometry_alone_does_not_stand_in_for_a_dead_localiser(travel):
    amcl = Localiser()
    amcl.source.locate()
    amcl.running = False
    with amcl.bench.robot as robot:
        robot.move(Travel(*travel))
    with pytest.raises(NotSeenError, match="no recent estimate has come on /amcl_pose"):
        amcl.source.locate()
    amcl.running = True
    assert amcl.error() < 1e-6


def test_an_estimate_is_lost_without_odometry_from_then_until_now():
    amcl = Localiser()
    amcl.running = False
    amcl.estimates.add(Pose(0, 0, 0), -60)
    with pytest.raises(NotSeenError, match="/amcl_pose"):
        amcl.source.locate()
    amcl.running = True
    amcl.source.locate()
    amcl.bench.report = lambda pose: None
    amcl.bench.sleep(1)
    with pytest.raises(NotSeenError, match="/odom"):
        amcl.source.locate()
