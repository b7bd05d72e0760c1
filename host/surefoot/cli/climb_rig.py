"""Wires a climb task's devices, real or simulated, into a rig."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from surefoot.cli.devices import RealDevices
from surefoot.cli.given_calibration import given_calibration
from surefoot.cli.simulated_site import simulated_climb_rig
from surefoot.experiments.camera_site import CameraSite
from surefoot.experiments.climb_rig import ClimbRig
from surefoot.experiments.desk import Desk
from surefoot.experiments.person import Person
from surefoot.robots.tracked import TrackedRobot
from surefoot.tasks.climb import ClimbTask


@contextmanager
def open_climb_rig(
    task: ClimbTask, seed: int, stream: int, devices: RealDevices, desk: Desk
) -> Iterator[ClimbRig]:
    if task.robot.simulated:
        yield simulated_climb_rig(task, seed, stream)
        return
    assert task.camera
    calibration, robot, clock = given_calibration(task.camera), devices.robot(), devices.clock
    assert isinstance(robot, TrackedRobot)
    site = CameraSite(task, robot, devices.camera(), calibration, clock, Person(robot, desk).ask)
    closing = threading.Event()
    with ThreadPoolExecutor(1) as pool:

        def keep_looking() -> None:
            while not closing.is_set():
                site.look()

        looking = pool.submit(keep_looking)
        try:
            yield ClimbRig(robot, site, clock)
        finally:
            closing.set()
            looking.result()
