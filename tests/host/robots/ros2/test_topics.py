"""Real rclpy, with the base in another process. It has no time-out, so only a zero stops it."""

import math
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
import tomlkit

from support.commands import COMMAND
from support.programs import running, wait_until
from support.ros import NAMESPACE, TOPICS, served_base
from surefoot.conformance import PoseSourceConformance, RobotConformance
from surefoot.errors import DeviceError
from surefoot.geometry import has_moved, outcome_between
from surefoot.poses.settings import Ros2PoseSection
from surefoot.robots import Travel
from surefoot.robots.ros2 import node
from surefoot.robots.ros2.settings import Ros2Section


def poses(topic, odometry=TOPICS["odometry"]):
    return closing(Ros2PoseSection(topic=f"{NAMESPACE}/{topic}", odometry=odometry).open(None))


def robot(**settings):
    return Ros2Section(**TOPICS | settings).real_robot(None)


@pytest.fixture(scope="class")
def base(tmp_path_factory):
    with served_base(tmp_path_factory.mktemp("ros"), "--no-stamped", "--timeout", "inf"):
        yield


def signal_in_mid_move(folder, number):
    """Signal a run once its robot moves. Return how far that goes on, and whether it stops."""
    with poses("odom") as source, poses("pose") as mocap:
        x, y, heading = mocap.locate()
        course = {"bounds": {"box": [0, 0, 9, 9]}, "goal": {"circle": [8, 8, 0.5]}}
        task = {
            "robot": {"kind": "ros2", "actions": {"on": [2, 2]}} | TOPICS,
            "pose": {"kind": "ros2", "topic": f"{NAMESPACE}/pose"},
            "course": course | {"start": [x, y, heading], "resolution": 0.1},
        }
        (folder / "task.toml").write_text(tomlkit.dumps(task))
        command = [*COMMAND, "navigate", "task.toml", "--unattended"]
        before = source.locate()
        with running(*command, cwd=folder, stderr=subprocess.PIPE, text=True) as run:
            wait_until(lambda: run.poll() or has_moved(before, source.locate()), 120)
            assert run.poll() is None, run.stderr.read()
            run.send_signal(number)
            signalled = source.locate()
            assert "Traceback" not in run.communicate(timeout=60)[1]
        time.sleep(1 if number == signal.SIGKILL else 0)
        after = source.locate()
        time.sleep(0.2)
        return math.dist(signalled[:2], after[:2]), source.locate() == after


@pytest.mark.usefixtures("base")
class TestOverTopics:
    def test_each_kind_of_topic_shows_a_move(self):
        with poses("pose") as mocap, poses("odom") as odom, poses("amcl_pose") as amcl:
            before = {source: source.locate() for source in (mocap, odom, amcl)}
            with robot() as driver:
                assert driver.health().protocol == "ROS 2, Twist"
                assert driver.move(Travel(0.09, 0.11)).ending == "done"
            for source, pose in before.items():  # too short a move for the localiser to speak
                outcome = outcome_between(pose, source.locate())
                assert outcome == pytest.approx((0.1, 0.006, 0.13), abs=0.035)
            assert amcl.locate() == pytest.approx(mocap.locate(), abs=0.08)

    def test_a_second_driver_and_a_wrong_topic_are_refused(self, monkeypatch):
        with robot() as first:
            with pytest.raises(DeviceError, match="another Surefoot is driving"):
                robot().connect()
            first.tend()
        monkeypatch.setattr(node, "DISCOVERY_SECONDS", 1.5)
        with pytest.raises(DeviceError, match=f"set robot.cmd_vel to one of {NAMESPACE}/cmd_vel"):
            robot(cmd_vel="wheels").connect()

    @pytest.mark.parametrize(
        "number",
        [
            signal.SIGTERM,
            pytest.param(signal.SIGINT, marks=pytest.mark.slow),
            pytest.param(signal.SIGHUP, marks=pytest.mark.slow),
        ],
    )
    def test_a_signal_stops_the_base(self, tmp_path, number):
        further, stopped = signal_in_mid_move(tmp_path, number)
        assert stopped
        assert further < 0.15


@pytest.mark.slow
@pytest.mark.parametrize("timeout", ["0.5", "inf"])
def test_only_the_bases_own_time_out_stops_it_after_a_kill(tmp_path, timeout):
    with served_base(tmp_path, "--timeout", timeout):
        assert signal_in_mid_move(tmp_path, signal.SIGKILL)[1] == (timeout != "inf")


@pytest.mark.slow
@pytest.mark.usefixtures("base")
class TestRobot(RobotConformance):
    kind, settings = "ros2", TOPICS


@pytest.mark.slow
@pytest.mark.usefixtures("base")
class TestPoseSource(PoseSourceConformance):
    kind = "ros2"

    @pytest.fixture(autouse=True, params=["pose", "odom", "amcl_pose"])
    def _topic(self, request):
        self.settings = {"topic": f"{NAMESPACE}/{request.param}", "odometry": TOPICS["odometry"]}


def test_a_missing_ros_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy.context", None)
    for open_part in (robot().connect, lambda: poses("pose")):
        with pytest.raises(DeviceError, match=r"ROS 2 cannot be imported .* setup\.bash"):
            open_part()
