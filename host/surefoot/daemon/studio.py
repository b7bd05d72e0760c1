"""Setting the floor up between runs: the live picture, its calibration and its terrains."""

from surefoot.arrays import Ints, Picture
from surefoot.daemon import pictures
from surefoot.daemon.lab import Lab
from surefoot.daemon.refusals import NotFoundError, NotNowError
from surefoot.errors import DeviceError
from surefoot.experiments.floor import blank_course, check_in_view, found_terrain, painted_terrain
from surefoot.experiments.terrain_edits import edited
from surefoot.lab.calibrating import calibration_of
from surefoot.tasks.camera import required
from surefoot.tasks.navigate import CourseSection, NavigateTask, TerrainEdit
from surefoot.vision.calibration import Calibration


class Studio:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._found: tuple[CourseSection, Ints] | None = None

    def frame(self) -> Picture:
        if self._lab.setup.robot.simulated:
            raise NotFoundError("a simulated task has no live camera")
        if (frame := self._lab.bench.camera().read()) is None:
            raise DeviceError("the camera sends no pictures; check its cable")
        return frame[0]

    def calibration(self) -> Calibration:
        return calibration_of(required(self._lab.setup.camera), self._lab.setup.kind)

    def view(self) -> tuple[Picture, Calibration]:
        if self._lab.setup.robot.simulated:
            return self._lab.bench.simulated_view(self._lab.task.load(NavigateTask))
        calibration, picture = self.calibration(), self.frame()
        if picture.shape[1::-1] != calibration.size:
            raise NotNowError("the camera's resolution has changed; calibrate it again")
        return picture, calibration

    def save_course(self, course: CourseSection) -> None:
        if not self._lab.setup.robot.simulated:
            check_in_view(course, self.calibration())
        self._lab.task.save_course(course)

    def find_terrain(self) -> None:
        """Segment the floor as a run would now."""
        task, (picture, calibration) = self._lab.task.load(NavigateTask), self.view()
        blank = blank_course(task.course)
        terrain = painted_terrain(task.terrain, blank, calibration)
        if terrain is None:
            floor = calibration.floor_view(picture, blank.terrain.shape, blank.resolution)
            terrain = found_terrain(task.terrain, blank, floor)
        self._found = task.course, terrain

    def save_edits(self, edits: list[TerrainEdit]) -> None:
        blank = blank_course(self._lab.task.load(NavigateTask).course)
        edited(blank.terrain, edits, blank.resolution)  # refuses places that are off the course
        self._lab.task.save_edits(edits)

    def terrain(self) -> pictures.Encoded:
        task, found = self._lab.task.load(NavigateTask), self._found
        if not found or (found[0].bounds, found[0].resolution) != (
            task.course.bounds,
            task.course.resolution,
        ):
            raise NotFoundError("no terrains have been found within these bounds yet")
        blank = blank_course(task.course)
        terrain = edited(found[1], task.terrain.edits, blank.resolution)
        return pictures.terrain_overlay(terrain, blank.allowed, blank.resolution)
