"""A base's two topics."""

import time
from contextlib import ExitStack

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from surefoot.clock import Clock
from surefoot.errors import DeviceError
from surefoot.robots.ros2.node import (
    DISCOVERY_SECONDS,
    ODOMETRY,
    POLL_PERIOD,
    Node,
    interface,
    ros,
    short,
)
from surefoot.robots.ros2.readings import Readings

TWIST, STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
PARTING_SECONDS = 0.5  # for the base to acknowledge the last command


class RosLink:
    """Publishes velocities, and reads odometry. Implements `BaseLink`."""

    def __init__(self, cmd_vel: str, odometry: str, stamped: bool | None, clock: Clock) -> None:
        self.odometry, self._clock = Readings(clock), clock
        with ExitStack() as exits:
            node = Node("driver")
            exits.callback(node.close)
            exits.enter_context(_sole_use(node.domain, cmd_vel))
            wanted = {None: (TWIST, STAMPED), False: (TWIST,), True: (STAMPED,)}[stamped]
            self._kind, *others = node.subscribed_types(cmd_vel, "robot.cmd_vel", wanted)
            if others:
                raise DeviceError(
                    f"{cmd_vel} has subscribers for both Twist and TwistStamped; "
                    "set robot.stamped to true or false, as the base needs"
                )
            self._publisher = node.rclpy.create_publisher(interface(self._kind), cmd_vel, 1)
            node.published_type(odometry, "robot.odometry", [ODOMETRY])
            node.read_poses(odometry, ODOMETRY, self.odometry)
            deadline = time.monotonic() + DISCOVERY_SECONDS
            while not self.is_heard() and time.monotonic() < deadline:
                time.sleep(POLL_PERIOD)
            self._exits = exits.pop_all()
        self.protocol = f"ROS 2, {short(self._kind)}"

    def is_heard(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def command(self, speed: float, turn_rate: float) -> None:
        twist = message = interface(self._kind)()
        if self._kind == STAMPED:
            twist, message.header.frame_id = message.twist, "base_link"
            # By the base's own clock: it drops commands that look old, and ours may be behind.
            if (last := self.odometry.latest) and last.stamp > 0:
                now = last.stamp + self._clock.now() - last.arrival
                message.header.stamp = ros("rclpy.time").Time(nanoseconds=int(now * 1e9)).to_msg()
        twist.linear.x, twist.angular.z = float(speed), float(turn_rate)
        self._publisher.publish(message)

    def close(self) -> None:
        with self._exits:
            parting = ros("rclpy.duration").Duration(seconds=PARTING_SECONDS)
            self._publisher.wait_for_all_acked(parting)


def _sole_use(domain: int, topic: str) -> ExitStack:
    """Claim a topic on this computer. ROS itself lets any number of programs publish on one."""
    folder = user_cache_path("surefoot", ensure_exists=True)
    lock = FileLock(folder / f"ros{domain}{topic.replace('/', '.')}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DeviceError(f"another Surefoot is driving {topic}; end that one first") from None
    (held := ExitStack()).callback(lock.release)
    return held
