"""Poses from a ROS 2 topic: motion capture, fused odometry or AMCL."""

import math
from collections.abc import Callable
from contextlib import ExitStack

from surefoot.clock import Clock, WallClock
from surefoot.errors import NotSeenError
from surefoot.geometry import Pose, apply_outcome, outcome_between
from surefoot.poses.source import PATIENCE, POLL_PERIOD, PoseSource
from surefoot.robots.ros2.node import ODOMETRY, Node
from surefoot.robots.ros2.readings import Reading, Readings

ESTIMATE = "geometry_msgs/msg/PoseWithCovarianceStamped"
TYPES = ("geometry_msgs/msg/PoseStamped", ESTIMATE, ODOMETRY)
# Metres and radians that odometry may add to an estimate: over twice AMCL's usual update step.
REACH, SWING = 0.6, 1.0
ASKING_PERIOD = 1.0  # seconds


class StreamedPoses(PoseSource):
    """Poses that come all the time, so that silence means that the robot is lost."""

    def __init__(self, topic: str, stream: Readings, clock: Clock) -> None:
        self._topic, self._stream, self._clock = topic, stream, clock
        self.exits = ExitStack()

    def pose(self) -> Pose | None:
        reading = self._stream.fresh()
        return reading.pose if reading else None

    def locate(self, *, level: bool = False) -> Pose:
        asked = self._clock.now()
        while self._clock.now() < asked + PATIENCE:
            self._clock.sleep(POLL_PERIOD)
            latest = self._stream.latest  # an earlier one may be from before the robot stopped
            if latest and latest.arrival > asked and (pose := self.pose()):
                return pose
        raise NotSeenError(self._trouble())

    def close(self) -> None:
        self.exits.close()

    def _trouble(self) -> str:
        return f"no new pose comes on {self._topic}; check that its publisher runs and is in range"


class CarriedEstimates(StreamedPoses):
    """Estimates that come only after some motion, as AMCL's, carried forward by odometry.

    Alone, the last one may be several moves old. `ask` requests one without motion.
    """

    def __init__(
        self,
        topics: tuple[str, str],
        estimates: Readings,
        odometry: Readings,
        ask: Callable[[], None],
        clock: Clock,
    ) -> None:
        super().__init__(topics[1], odometry, clock)
        self._estimates_topic, self._estimates, self._ask = topics[0], estimates, ask
        self._anchor: tuple[Reading, Reading] | None = None  # an estimate, and odometry at its time
        self._asked_at = -math.inf

    def pose(self) -> Pose | None:
        if not (now := super().pose()):
            return None
        estimate = self._estimates.latest
        if estimate and not (self._anchor and self._anchor[0] is estimate):
            then = self._stream.at(estimate.stamp)
            self._anchor = (estimate, then) if then else None
        if self._anchor:
            since = outcome_between(self._anchor[1].pose, now)
            if math.hypot(since.ahead, since.left) <= REACH and abs(since.turn) <= SWING:
                return apply_outcome(self._anchor[0].pose, since)
        if self._clock.now() > self._asked_at + ASKING_PERIOD:
            self._asked_at = self._clock.now()
            self._ask()
        return None

    def _trouble(self) -> str:
        if not self._stream.fresh():
            return super()._trouble()
        return (
            f"no recent estimate has come on {self._estimates_topic}; check that the localiser "
            "runs, and give it the robot's pose, as with RViz's 2D Pose Estimate"
        )


def open_topic(topic: str, odometry: str | None) -> PoseSource:
    """Return the source that suits the type that is published on a topic."""
    clock = WallClock()
    with ExitStack() as exits:
        node, poses = Node("poses"), Readings(clock)
        exits.callback(node.close)
        kind = node.published_type(topic, "pose.topic", TYPES)
        node.read_poses(topic, kind, poses)
        source = StreamedPoses(topic, poses, clock)
        if kind == ESTIMATE and odometry:
            node.published_type(odometry, "pose.odometry", [ODOMETRY])
            node.read_poses(odometry, ODOMETRY, wheels := Readings(clock))
            ask = node.caller(f"{topic.rpartition('/')[0]}/request_nomotion_update")
            source = CarriedEstimates((topic, odometry), poses, wheels, ask, clock)
        source.exits = exits.pop_all()
    return source
