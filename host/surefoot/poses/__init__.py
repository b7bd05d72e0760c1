"""Where the robot is: the `PoseSource` interface, and the cameras and topics that locate it."""

from surefoot.poses.source import PoseSource

__all__ = ["PoseSource"]
