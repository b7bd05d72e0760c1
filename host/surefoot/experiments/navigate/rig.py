"""The devices and the person that an experiment works with."""

from dataclasses import dataclass
from typing import Protocol

from surefoot.clock import Clock
from surefoot.geometry import Pose
from surefoot.robots import Robot
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera


class Operator(Protocol):
    """Whoever carries the robot. Each call returns once the job is done."""

    longest_pause: float  # seconds after which nobody is coming to put things right

    def clear_floor(self) -> None: ...

    def place_robot(self, start: Pose) -> None: ...

    def stand_clear(self) -> None:
        """Return once nobody is holding the robot."""


@dataclass(frozen=True)
class FloorRig:
    """All connected and ready."""

    robot: Robot
    camera: Camera
    calibration: Calibration
    operator: Operator
    clock: Clock
    real_time: bool = False  # so the camera can be read while the robot moves
