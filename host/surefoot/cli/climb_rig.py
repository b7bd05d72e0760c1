"""Wires a climb task's devices, real or simulated, into a rig."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from surefoot.cli.given_calibration import given_calibration
from surefoot.cli.operator import TerminalOperator
from surefoot.cli.progress import Progress
from surefoot.cli.simulated_site import simulated_climb_rig
from surefoot.cli.tracked_rig import real_robot
from surefoot.clock import WallClock
from surefoot.experiments.camera_site import CameraSite
from surefoot.experiments.climb_rig import ClimbRig
from surefoot.tasks.climb import ClimbTask
from surefoot.vision.camera import LiveCamera


@contextmanager
def open_climb_rig(task: ClimbTask, seed: int, progress: Progress) -> Iterator[ClimbRig]:
    """Connect everything. Whatever happens inside, the motors are released on the way out."""
    if task.robot.simulated:
        yield simulated_climb_rig(task, seed)
        return
    assert task.camera
    clock, calibration, closing = WallClock(), given_calibration(task.camera), threading.Event()
    with (
        real_robot(task.robot) as robot,
        LiveCamera(task.camera.source, task.camera.size, task.camera.latency, clock) as camera,
        ThreadPoolExecutor(1) as pool,
    ):
        ask = TerminalOperator(robot, progress).ask
        site = CameraSite(task, robot, camera, calibration, clock, ask)

        def keep_looking() -> None:
            while not closing.is_set():
                site.look()

        looking = pool.submit(keep_looking)
        try:
            yield ClimbRig(robot, site, clock)
        finally:
            closing.set()
            looking.result()
