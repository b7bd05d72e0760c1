"""A simulated base's topics, with those of motion capture and of a localiser like AMCL."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_srvs.srv import Empty

from surefoot_sim.ros2.base import Triple, VelocityBase

PERIOD = 0.04  # seconds between messages
MOCAP_NOISE = (0.001, 0.001, 0.005)  # standard deviations, in metres and radians
LOCALISER_NOISE = (0.01, 0.01, 0.02)
UPDATE_DISTANCE, UPDATE_TURN = 0.25, 0.2  # of odometry, between the localiser's estimates


class Topics:
    """Puts a base on an rclpy node, which the caller spins."""

    def __init__(
        self, node: Any, namespace: str, base: VelocityBase, stamped: bool, rng: np.random.Generator
    ) -> None:
        self._node, self._base, self._rng = node, base, rng
        self._estimated_at: Triple | None = None
        sensor = qos_profile_sensor_data  # which is best-effort
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._odometry = node.create_publisher(Odometry, f"{namespace}/odom", sensor)
        self._mocap = node.create_publisher(PoseStamped, f"{namespace}/pose", sensor)
        self._estimates = node.create_publisher(
            PoseWithCovarianceStamped, f"{namespace}/amcl_pose", latched
        )
        node.create_service(Empty, f"{namespace}/request_nomotion_update", self._force_estimate)
        kind = TwistStamped if stamped else Twist
        node.create_subscription(kind, f"{namespace}/cmd_vel", self._command, 1)
        node.create_timer(PERIOD, self._publish)

    def _command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        self._base.command(twist.linear.x, twist.angular.z)

    def _force_estimate(self, request: Any, response: Any) -> Any:
        self._estimated_at = None
        return response

    def _publish(self) -> None:
        odometry, truth, last = self._base.odometry(), self._base.true_pose(), self._estimated_at
        self._send(self._odometry, "odom", odometry)
        self._send(self._mocap, "map", self._rng.normal(truth, MOCAP_NOISE).tolist())
        if (
            last is None
            or math.dist(last[:2], odometry[:2]) > UPDATE_DISTANCE
            or abs(last[2] - odometry[2]) > UPDATE_TURN
        ):
            self._estimated_at = odometry
            self._send(self._estimates, "map", self._rng.normal(truth, LOCALISER_NOISE).tolist())

    def _send(self, publisher: Any, frame: str, pose: Triple) -> None:
        message = publisher.msg_type()
        message.header.stamp, message.header.frame_id = self._node.get_clock().now().to_msg(), frame
        inner = getattr(message.pose, "pose", message.pose)
        inner.position.x, inner.position.y, heading = pose
        inner.orientation.z, inner.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
        publisher.publish(message)
