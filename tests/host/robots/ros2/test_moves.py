"""The moves of a ROS 2 base, in virtual time."""

import math
import tomllib

import pytest

from support.ros import Bench
from surefoot.conformance import RobotConformance
from surefoot.errors import DeviceError, InputError
from surefoot.geometry import Pose
from surefoot.robots import Travel
from surefoot.robots.ros2.readings import STALE
from surefoot.robots.ros2.settings import Ros2Section
from surefoot.settings.loading import validate
from surefoot.setup.new_task import task_text
from surefoot.tasks.task import SetupTask

FAR = Travel(1.0, 1.0)


class TestRos2Robot(RobotConformance):
    @pytest.fixture
    def robot(self):
        bench = Bench()
        self.is_driven = bench.is_driven
        return bench.robot


@pytest.mark.parametrize("link", [{}, {"period": 0.1, "lag": 0.1}], ids=["good", "slow"])
@pytest.mark.parametrize(
    "travel", [(0.08, 0.08), (0, 0.06), (-0.2, -0.1), (-0.7, 0.7), (2, 1.5), (0.004, 0.004), (0, 0)]
)
def test_a_move_follows_its_arc_within_the_limits(travel, link):
    bench, (left, right) = Bench(**link), travel
    with bench.robot as robot:
        motion = robot.move(Travel(*travel))
        stood = bench.base.true_pose()
        bench.sleep(1)
    ahead, turn = (left + right) / 2, (right - left) / 0.16
    end = (math.sin(turn) / turn, (1 - math.cos(turn)) / turn) if turn else (1, 0)
    assert motion.ending == "done"
    assert motion.travel == pytest.approx(travel, abs=0.012 if link else 0.004)
    assert stood[:2] == pytest.approx(
        [ahead * share for share in end], abs=0.012 + 0.01 * abs(ahead)
    )
    assert stood[2] == pytest.approx(turn, abs=0.12)
    assert bench.base.true_pose() == stood
    assert all(abs(v) + abs(w) * 0.08 <= 0.1501 and abs(w) <= 1.001 for v, w in bench.commands)


def test_a_gap_in_odometry_stops_the_move_and_teaches_nothing():
    bench = Bench()
    bench.report = lambda pose: None if 1 < bench.now() < 3 else pose
    with bench.robot as robot:
        motion = robot.move(FAR)
        assert motion.ending == "stopped"
        assert motion.travel.left == pytest.approx(bench.base.true_pose()[0], abs=0.001)
        assert motion.travel.left < 0.15 * (1 + STALE) + 0.01
        assert robot.move(Travel(0.1, 0.1)).ending == "done"


def test_a_move_that_is_no_longer_wanted_ends_and_leaves_the_base_armed():
    bench = Bench()
    with bench.robot as robot:
        motion = robot.move_while(FAR, lambda: bench.base.true_pose()[0] < 0.1)
        assert motion.ending == "stopped"
        assert 0.1 < bench.base.true_pose()[0] < 0.15
        assert robot.move(Travel(0.1, 0.1)).ending == "done"


def test_odometry_that_stays_silent_is_a_fault_and_no_move_starts_without_it():
    bench = Bench()
    bench.report = lambda pose: pose if bench.now() < 1 else None
    with bench.robot as robot:
        for _ in range(2):
            with pytest.raises(DeviceError, match="odometry is silent"):
                robot.move(FAR)
            assert not bench.is_driven()
            assert bench.base.true_pose()[0] < 0.15 * (1 + STALE) + 0.01


@pytest.mark.parametrize(
    ("report", "furthest"),
    [
        (lambda pose: Pose(0, 0, 0), 0.17),
        (lambda pose: Pose(-pose.x, 0, 0), 0.17),
        (lambda pose: Pose(pose.x, 0, 20 * pose.x), 0.17),
        (lambda pose: Pose(pose.x / 20, 0, 0), 2 * 0.3 + 2 * 0.15 + 0.02),
    ],
    ids=["frozen", "reversed", "spinning", "too slow"],
)
def test_a_move_is_bounded_whatever_odometry_says(report, furthest):
    bench = Bench()
    bench.report = report
    with bench.robot as robot:
        assert robot.move(Travel(0.3, 0.3)).ending == "stalled"
        assert not bench.is_driven()
    assert bench.base.true_pose()[0] < furthest


@pytest.mark.parametrize("fault", [KeyboardInterrupt, SystemExit, ZeroDivisionError])
def test_any_exception_sends_zero(fault):
    def fail():
        assert bench.is_driven()
        raise fault

    with (bench := Bench()).robot as robot:
        bench.at(1, fail)
        with pytest.raises(fault):
            robot.move(FAR)
        assert not bench.is_driven()


def test_a_stop_sends_zero_at_once_and_ends_the_move_even_if_it_is_rearmed():
    def stop():
        bench.commands.clear()
        robot.stop()
        assert bench.commands == [(0, 0)]
        robot.rearm()

    with (bench := Bench()).robot as robot:
        bench.at(1, stop)
        assert robot.move(FAR).ending == "stopped"
        assert set(bench.commands) == {(0, 0)}


def test_closing_ends_a_move():
    with (bench := Bench()).robot as robot:
        bench.at(1, robot.close)
        with pytest.raises(DeviceError, match="disconnected"):
            robot.move(FAR)
        assert not bench.is_driven()


def test_a_base_that_ignores_zero_or_does_not_listen_is_reported():
    with (bench := Bench()).robot as robot:
        bench.report = lambda pose: Pose(0.1 * bench.now(), 0, 0)
        with pytest.raises(DeviceError, match="does not come to rest"):
            robot.move(Travel(0.1, 0.1))
        bench.listening = False
        with pytest.raises(DeviceError, match="does not listen"):
            robot.move(Travel(0.1, 0.1))


def test_a_new_task_has_the_defaults_and_a_camera_unless_it_has_a_topic():
    by_camera, by_topic = (
        validate(SetupTask, tomllib.loads(task_text("ros2", None, "0", None, topic)), "init")
        for topic in (None, "vrpn/robot/pose")
    )
    assert by_camera.robot == by_topic.robot == Ros2Section()
    assert (by_camera.pose, by_camera.camera.source) == (None, 0)
    assert (by_topic.pose.topic, by_topic.camera) == ("/vrpn/robot/pose", None)


def test_the_default_moves_suit_a_larger_base():
    bench = Bench(**(sizes := {"track_gauge": 0.4, "footprint": (0.6, 0.5)}))
    actions = Ros2Section(**sizes).actions
    with bench.robot as robot:
        robot.move(Travel(*actions["forward"]))
        assert bench.base.true_pose() == pytest.approx((0.3, 0, 0), abs=0.005)
        robot.move(Travel(*actions["left"]))
        assert bench.base.true_pose()[2] == pytest.approx(0.375, abs=0.01)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"robot": {"kind": "ROS2", "cmd_vel": "cmd vel"}}, "robot.cmd_vel.*not a topic"),
        ({"robot": {"kind": "ros2", "footprint": [140, 180]}}, "not millimetres"),
        ({"pose": {"kind": "ROS2", "topic": "/a//b"}}, "pose.topic.*not a topic"),
        ({"pose": {"kind": "ros2", "topik": "a"}}, "did you mean 'topic'"),
    ],
)
def test_a_mistake_in_a_table_is_named(table, message):
    with pytest.raises(InputError, match=message):
        validate(SetupTask, table, "the task")
