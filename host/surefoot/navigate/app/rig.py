"""The robot, pose source and person that an episode needs, real or simulated."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from surefoot.clock import Clock
from surefoot.errors import DeviceError
from surefoot.geometry import Pose
from surefoot.navigate.app.task import FloorTask
from surefoot.poses.overhead import OverheadCamera
from surefoot.poses.settings import required
from surefoot.poses.source import PoseSource
from surefoot.robots import Robot
from surefoot.runs.console import Console, Person
from surefoot.setup.calibrating import calibration_of
from surefoot.tasks.devices import RealDevices


class Operator(Protocol):
    """Whoever carries the robot. Each call returns once the job is done."""

    present: bool  # if not, nothing is asked that the sensors can check instead
    longest_pause: float  # seconds after which nobody is coming to put things right

    def clear_floor(self) -> None: ...

    def place_robot(self, start: Pose) -> None: ...

    def stand_clear(self) -> None:
        """Return once nobody is holding the robot."""

    def make_way(self) -> None:
        """Return once the robot may set off from where it stands, with nobody in the picture."""


@dataclass(frozen=True)
class FloorRig:
    """A robot on a floor, what locates it, and who carries it."""

    robot: Robot
    poses: PoseSource
    operator: Operator
    clock: Clock
    begin_episode: Callable[[int], None] = lambda number: None  # a simulated floor may change
    restore: Callable[[Pose], None] = lambda pose: None  # puts a simulated robot where it was left

    @property
    def overhead(self) -> OverheadCamera | None:
        """The camera, unless poses come from another source."""
        return self.poses if isinstance(self.poses, OverheadCamera) else None


@contextmanager
def open_floor_rig(
    task: FloorTask, seed: int, stream: int, devices: RealDevices, console: Console
) -> Iterator[FloorRig]:
    """Yield the task's rig, with its robot connected and armed."""
    if task.robot.simulated:
        rig = task.simulated_rig(seed, stream)
        with rig.robot:
            yield rig
        return
    poses: PoseSource
    if task.pose:
        poses, robot = devices.poses(), devices.robot()
    else:
        calibration, robot = calibration_of(required(task.camera), side_view=False), devices.robot()
        poses = OverheadCamera(
            devices.camera(), calibration, task.robot.marker, devices.clock, real_time=True
        )
    person = Person(robot, console)
    robot.health().check_battery()
    try:
        robot.check_armed()
    except DeviceError:
        if not person.present:
            raise
        person.ask("The robot was stopped, and is about to be re-armed; check that that is safe")
        robot.rearm()
        robot.check_armed()
    yield FloorRig(robot, poses, person, devices.clock)
