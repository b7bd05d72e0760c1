"""The rig of a navigation task or a mission, real or simulated."""

from collections.abc import Iterator
from contextlib import contextmanager

from surefoot.errors import DeviceError
from surefoot.experiments.desk import Desk
from surefoot.experiments.navigate.rig import FloorRig
from surefoot.experiments.person import Person
from surefoot.setup.calibrating import calibration_of
from surefoot.tasks.navigate import NavigateTask
from surefoot.wiring.devices import RealDevices
from surefoot.wiring.simulated.navigate import simulated_floor_rig


@contextmanager
def open_floor_rig(
    task: NavigateTask, seed: int, stream: int, devices: RealDevices, desk: Desk
) -> Iterator[FloorRig]:
    if task.robot.simulated:
        rig, _ = simulated_floor_rig(task, seed, stream)
        with rig.robot:
            yield rig
        return
    assert task.camera
    calibration, robot = calibration_of(task.camera, "navigate"), devices.robot()
    camera, person = devices.camera(), Person(robot, desk)
    robot.health().check_battery()
    try:
        robot.check_armed()
    except DeviceError:
        person.ask("The robot was stopped, and is about to be re-armed; check that that is safe")
        robot.rearm()
        robot.check_armed()
    yield FloorRig(robot, camera, calibration, person, devices.clock, real_time=True)
