"""A task's real robot and camera."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from surefoot.clock import Clock, WallClock
from surefoot.robots import Robot
from surefoot.robots.nxt import NxtRobot, open_serial_port
from surefoot.robots.nxt.serial_socket import Port
from surefoot.tasks.camera import CameraSection, required
from surefoot.tasks.robot import NxtSection
from surefoot.tasks.tracked import TrackedSection
from surefoot.vision.camera import Camera, LiveCamera
from surefoot.vision.recordings import RecordedCamera
from surefoot.wiring.tracked import real_robot


class RealDevices:
    """Each is opened when first wanted. On the way out of a `with`, the motors are released."""

    def __init__(self, robot: NxtSection | TrackedSection, camera: CameraSection | None) -> None:
        self.clock = WallClock()
        self.connected: Robot | None = None
        self._robot_section, self._camera_section = robot, camera
        self._camera: Camera | None = None
        self._opening, self._exits = threading.Lock(), ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._exits:
            self.hang_up()

    def robot(self) -> Robot:
        if self.connected is None:
            self.connected = self._new_robot().__enter__()
        return self.connected

    def hang_up(self) -> None:
        """Release the robot. It is connected afresh when next wanted."""
        robot, self.connected = self.connected, None
        if robot:
            robot.close()

    def camera(self) -> Camera:
        """Any number of threads may read it."""
        with self._opening:
            if self._camera is None:
                section = required(self._camera_section)
                source, enter = section.source, self._exits.enter_context
                if isinstance(source, Path):
                    self._camera = enter(RecordedCamera(source, self.clock))
                else:
                    self._camera = enter(
                        LiveCamera(source, section.size, section.latency, self.clock)
                    )
            return self._camera

    def _new_robot(self) -> Robot:
        section = self._robot_section
        if isinstance(section, TrackedSection):
            return real_robot(section)
        name = section.port
        assert name
        return nxt_robot(section, lambda: open_serial_port(name), self.clock)


def nxt_robot(section: NxtSection, open_port: Callable[[], Port], clock: Clock) -> NxtRobot:
    return NxtRobot(
        open_port,
        clock,
        motors=section.motors,
        wheel_diameter=section.wheel_diameter,
        power=section.power,
        min_volts=section.min_volts,
    )
