"""What the daemon needs from the wiring."""

from contextlib import AbstractContextManager
from typing import Protocol

from surefoot.arrays import Picture
from surefoot.experiments.climb.rig import ClimbRig
from surefoot.experiments.desk import Desk
from surefoot.robots import Robot
from surefoot.runs.opening import Run
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera


class Bench(Protocol):
    """A task's devices. `robot` and `camera` are only for real ones, and open them if need be."""

    connected: Robot | None

    def robot(self) -> Robot: ...

    def camera(self) -> Camera: ...

    def hang_up(self) -> None:
        """Release the robot. It is connected afresh when next wanted."""

    def close(self) -> None: ...

    def conduct(self, run: Run, desk: Desk) -> None: ...

    def climb_rig(self, task: ClimbTask, desk: Desk) -> AbstractContextManager[ClimbRig]: ...

    def simulated_view(self, task: NavigateTask) -> tuple[Picture, Calibration]:
        """Return a photograph of a simulated task's empty floor."""
