"""A real obstacle: a person carries the robot, and a camera at the side sees where it is."""

import math
from collections.abc import Callable

from surefoot.climb.observations import LEVEL, Observation
from surefoot.climb.trials import Move
from surefoot.clock import Clock
from surefoot.errors import DeviceError
from surefoot.experiments.climb import START_FLIPPER, brief_of, options_of
from surefoot.robots.tracked import TrackedRobot
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.tracked import LimitsSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera
from surefoot.vision.markers import MarkerFinder, marker_pose

UPRIGHT = 0.05  # radians from the starting angle
BLIND = 1.0  # seconds without sight of the marker that stop a trial
MISPLACED = 0.2  # wheelbases from the start

Ask = Callable[[str], None]  # returns once the person has done it


def have_robot_placed(
    robot: TrackedRobot, limits: LimitsSection, gap: float, backwards: bool, ask: Ask
) -> None:
    """The flippers cannot be turned by hand, so the robot first raises them itself."""
    if abs((angle := robot.sense().flipper) - START_FLIPPER) > UPRIGHT:
        ask("Stand the robot on open floor and let go: it will raise its flippers")
        robot.rearm()
        (option,) = options_of([Move("flipper", START_FLIPPER)], angle, limits)
        if (ending := robot.run_option(option).ending) != "done":
            raise DeviceError(f"the flippers did not rise ({ending}); check that they are free")
    facing = "away from it" if backwards else "it"
    ask(f"Put the robot's tracks {gap:.2f} m from the obstacle, facing {facing}, and let go")


class CameraSite:
    """The calibration's plane is upright, through the marker. Call `look` for every frame."""

    def __init__(
        self,
        task: ClimbTask,
        robot: TrackedRobot,
        camera: Camera,
        calibration: Calibration,
        clock: Clock,
        ask: Ask,
    ) -> None:
        self._task, self._robot, self._clock, self._ask = task, robot, clock, ask
        self._camera, self._calibration, self._goal = camera, calibration, brief_of(task).goal
        self._finder = MarkerFinder(task.robot.marker.dictionary, task.robot.marker.id)
        self._sighting = (-math.inf, 0.0, 0.0)  # when, along and up
        self._floor = 0.0

    def look(self) -> None:
        frame = self._camera.read()
        if frame and frame[0].shape[1::-1] == self._calibration.size:
            found = self._finder.find(frame[0])
            if len(found) == 1:
                pose = marker_pose(found[0], self._calibration, 0.0)
                self._sighting = (self._clock.now(), pose.x, pose.y)

    def place_robot(self, backwards: bool) -> None:
        task = self._task
        have_robot_placed(self._robot, task.robot.limits, task.gap, backwards, self._ask)
        while True:
            try:
                error = self.fix()[0] - task.start
            except DeviceError:
                self._ask("The side camera cannot see the robot's marker; clear its view")
                continue
            if abs(error) <= MISPLACED * task.wheelbase:
                self._floor = self._sighting[2]
                return
            way = "further from" if error > 0 else "nearer to"
            self._ask(f"Move the robot {abs(error):.2f} m {way} the obstacle, and let go")

    def fix(self) -> tuple[float, float]:
        when, along, up = self._sighting
        if self._clock.now() - when > BLIND:
            raise DeviceError(
                "the side camera lost the robot's marker; keep the whole climb in its view"
            )
        return along, up - self._floor

    def on_top(self, seen: Observation) -> bool:
        high = seen.z > self._task.height - self._task.obstacle.rise / 2
        return seen.x > self._goal and high and abs(seen.pitch) < LEVEL
