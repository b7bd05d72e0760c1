"""Wires a task's devices, real or simulated, for the daemon."""

import secrets
from contextlib import AbstractContextManager

from surefoot.arrays import Picture
from surefoot.experiments.climb.rig import ClimbRig
from surefoot.experiments.desk import Desk
from surefoot.runs.opening import Run
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.setup import SetupTask
from surefoot.vision.calibration import Calibration
from surefoot.wiring.climb import open_climb_rig
from surefoot.wiring.conducting import conduct
from surefoot.wiring.devices import RealDevices
from surefoot.wiring.simulated.navigate import any_simulated_rig


class LabBench(RealDevices):
    def __init__(self, task: SetupTask) -> None:
        super().__init__(task.robot, task.camera)
        self._view: tuple[object, tuple[Picture, Calibration]] | None = None

    def conduct(self, run: Run, desk: Desk) -> None:
        conduct(run, self, desk)

    def climb_rig(self, task: ClimbTask, desk: Desk) -> AbstractContextManager[ClimbRig]:
        return open_climb_rig(task, secrets.randbits(32), 0, self, desk)

    def simulated_view(self, task: NavigateTask) -> tuple[Picture, Calibration]:
        scene = task.model_dump(exclude={"course", "learning", "terrain"}), task.course.bounds
        if not self._view or self._view[0] != scene:
            rig, stage = any_simulated_rig(task, 0)
            self._view = scene, (stage.camera.read()[0], rig.calibration)
        return self._view[1]
