"""A node on the user's own ROS 2: finding topics, and reading poses from them."""

import math
import os
import threading
import time
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

from surefoot.errors import DeviceError
from surefoot.geometry import Pose
from surefoot.robots.ros2.readings import Readings

ODOMETRY = "nav_msgs/msg/Odometry"
DISCOVERY_SECONDS = 10.0
POLL_PERIOD = 0.05  # seconds
ABSURD = 1e7  # metres; some trackers give the largest float for "lost"


def ros(name: str) -> Any:
    """Import a module of ROS, which Surefoot does not install."""
    try:
        return import_module(name)
    except ImportError as error:
        raise DeviceError(
            f"ROS 2 cannot be imported ({str(error).splitlines()[0]}); source its setup.bash, and "
            "run Surefoot on the Python that it was built for"
        ) from None


def interface(name: str) -> Any:
    """Return the class of a message or service, named as in "nav_msgs/msg/Odometry"."""
    module, _, kind = name.rpartition("/")
    return getattr(ros(module.replace("/", ".")), kind)


class Node:
    """A node that is spun on a thread of its own.

    It has its own context, because `rclpy.init` would shut ROS down on Ctrl-C before the base could
    be told to stop. That also leaves a calling program's own nodes alone.
    """

    def __init__(self, role: str) -> None:
        self._context = ros("rclpy.context").Context()
        try:
            self._context.init(args=[])
            self.rclpy = ros("rclpy.node").Node(
                f"surefoot_{role}_{os.getpid()}",
                context=self._context,
                start_parameter_services=False,
            )
        except RuntimeError as error:
            self._context.try_shutdown()
            raise DeviceError(
                f"ROS 2 does not start ({error}); check ROS_DOMAIN_ID and RMW_IMPLEMENTATION"
            ) from None
        self.domain: int = self._context.get_domain_id()
        self._executor = ros("rclpy.executors").SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.rclpy)
        self._closing = False
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            self._thread.join()
            self._executor.shutdown()
            self.rclpy.destroy_node()
            self._context.try_shutdown()

    def published_type(self, topic: str, key: str, types: Collection[str]) -> str:
        """Wait for a publisher of one of these types. `key` is the setting that names the topic."""
        return min(
            self._types(self.rclpy.get_publishers_info_by_topic, "publishes", topic, key, types)
        )

    def subscribed_types(self, topic: str, key: str, types: Collection[str]) -> set[str]:
        """Wait for a subscriber of one of these types, and return those that have one."""
        return self._types(
            self.rclpy.get_subscriptions_info_by_topic, "listens to", topic, key, types
        )

    def read_poses(self, topic: str, kind: str, readings: Readings) -> None:
        """Add each of a topic's poses to `readings`, from now on."""

        def take(message: Any) -> None:
            if pose := planar(getattr(message.pose, "pose", message.pose)):
                stamp = message.header.stamp
                readings.add(pose, stamp.sec + stamp.nanosec / 1e9)

        qos = ros("rclpy.qos")  # a best-effort subscriber hears publishers of either reliability
        newest = qos.QoSProfile(depth=1, reliability=qos.ReliabilityPolicy.BEST_EFFORT)
        self.rclpy.create_subscription(interface(kind), topic, take, newest)

    def caller(self, service: str) -> Callable[[], None]:
        """Return a function that calls an empty service if it is there, and does not wait."""
        empty = interface("std_srvs/srv/Empty")
        client = self.rclpy.create_client(empty, service)

        def call() -> None:
            if client.service_is_ready():
                client.call_async(empty.Request())

        return call

    def _types(
        self, ends: Callable[[str], Any], verb: str, topic: str, key: str, types: Collection[str]
    ) -> set[str]:
        deadline = time.monotonic() + DISCOVERY_SECONDS
        while not (found := {end.topic_type for end in ends(topic)}.intersection(types)):
            if time.monotonic() > deadline:
                topics = self.rclpy.get_topic_names_and_types()
                others = [name for name, its in topics if set(its) & set(types) and ends(name)]
                remedy = f"set {key} to one of {', '.join(sorted(others))}"
                raise DeviceError(
                    f"nothing {verb} {topic} as {' or '.join(map(short, types))}; "
                    + (
                        remedy
                        if others
                        else f"start it, and check that its ROS_DOMAIN_ID is {self.domain}"
                    )
                )
            time.sleep(POLL_PERIOD)
        return found

    def _spin(self) -> None:
        while not self._closing:
            self._executor.spin_once(POLL_PERIOD)  # or else it waits for ever on a silent node


def short(kind: str) -> str:
    return kind.rpartition("/")[2]


def planar(pose: Any) -> Pose | None:
    """Return a `geometry_msgs/Pose` as seen from above, or None if its numbers stand for "lost"."""
    place, q = pose.position, pose.orientation
    if not all(abs(one) < ABSURD for one in (place.x, place.y, q.x, q.y, q.z, q.w)):
        return None
    sin, cos = 2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2
    return Pose(place.x, place.y, math.atan2(sin, cos)) if sin or cos else None
