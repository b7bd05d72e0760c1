"""Setting the floor up between runs: the live picture, its calibration and its terrains."""

from contextlib import suppress
from typing import Any

from surefoot.arrays import Ints, Picture, size_of
from surefoot.briefing.course import check_in_view, drawn_course, is_stale
from surefoot.briefing.navigate import blank_course, floor_in
from surefoot.briefing.terrain import edited, terrain_of
from surefoot.daemon import pictures
from surefoot.daemon.lab import Lab
from surefoot.daemon.refusals import NotFoundError, NotNowError
from surefoot.errors import DeviceError, InputError
from surefoot.setup.calibrating import calibration_of
from surefoot.tasks.camera import required
from surefoot.tasks.navigate import CourseSection, NavigateTask, TerrainEdit, TerrainSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import SILENT, next_picture
from surefoot.wiring.simulated.navigate import simulated_floor_rig


class Studio:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._found: tuple[CourseSection, Ints] | None = None
        self._simulated: tuple[object, tuple[Picture, Calibration]] | None = None

    def frame(self) -> Picture:
        if self._lab.setup.robot.simulated:
            raise NotFoundError("a simulated task has no live camera")
        if (frame := self._lab.devices.camera().read()) is None:
            raise DeviceError(SILENT)
        return frame[0]

    def calibration(self) -> Calibration:
        return calibration_of(required(self._lab.setup.camera), self._lab.setup.kind)

    def view(self) -> tuple[Picture, Calibration]:
        if self._lab.setup.robot.simulated:
            return self._simulated_view(self._lab.task.floor_task())
        calibration, picture = self.calibration(), self.frame()
        if size_of(picture) != calibration.size:
            raise NotNowError("the camera's resolution has changed; calibrate it again")
        return picture, calibration

    def save_course(self, drawing: dict[str, Any]) -> None:
        calibration = None if self._lab.setup.robot.simulated else self.calibration()
        stale = False
        with suppress(InputError):  # there may be no course yet
            stale = bool(calibration and is_stale(self._lab.task.floor_task().course, calibration))

        def check(task: NavigateTask) -> None:
            blank_course(task.model_copy(update={"terrain": TerrainSection()}) if stale else task)
            if calibration:
                check_in_view(task.course, calibration)

        stamp = {"coordinates": calibration.coordinates} if calibration else {}
        self._lab.task.save("course", drawing | stamp, check)
        if stale:  # nobody has seen where the corrections now lie
            self.save_edits([])

    def find_terrain(self) -> None:
        """Segment the floor as a run would now."""
        task, (picture, calibration) = self._lab.task.floor_task(), self.view()
        blank = blank_course(task)
        floor = floor_in(picture, calibration, blank)
        self._found = task.course, terrain_of(task.terrain, blank, calibration, floor)

    def save_edits(self, edits: list[TerrainEdit]) -> None:
        def check(task: NavigateTask) -> None:
            blank = drawn_course(task.course)
            edited(blank.terrain, edits, blank.resolution)

        tables = [edit.model_dump(exclude_defaults=True, mode="json") for edit in edits]
        self._lab.task.save("terrain", {"edits": tables}, check)

    def terrain(self) -> pictures.Encoded:
        task, found = self._lab.task.floor_task(), self._found
        if not found or (found[0].bounds, found[0].resolution) != (
            task.course.bounds,
            task.course.resolution,
        ):
            raise NotFoundError("no terrains have been found within these bounds yet")
        blank = drawn_course(task.course)
        terrain = edited(found[1], task.terrain.edits, blank.resolution)
        return pictures.terrain_overlay(terrain, blank.allowed, blank.resolution)

    def _simulated_view(self, task: NavigateTask) -> tuple[Picture, Calibration]:
        scene = task.model_dump(exclude={"course", "learning", "terrain"}), task.course.bounds
        if not self._simulated or self._simulated[0] != scene:
            rig, _ = simulated_floor_rig(task, 0)
            self._simulated = scene, (next_picture(rig.camera), rig.calibration)
        return self._simulated[1]
