"""The page's course editor: pictures of the floor, and saving what is drawn on them."""

import tomllib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from surefoot.arrays import Picture, size_of
from surefoot.daemon import pictures
from surefoot.daemon.folder import check_version
from surefoot.daemon.lab import Lab
from surefoot.daemon.responses import NotFoundError, NotNowError
from surefoot.errors import InputError
from surefoot.files import read_text
from surefoot.navigate.app.course import (
    blank_course,
    check_in_view,
    drawn_course,
    floor_in,
    floor_on,
    stale_parts,
    surveyed_course,
)
from surefoot.navigate.app.grids import Grid, grid_of
from surefoot.navigate.app.layers import check_maps, map_picture
from surefoot.navigate.app.ros_map import OccupancyMap, read_ros_map
from surefoot.navigate.app.task import FloorTask, MapSection, TerrainEdit, TerrainSection
from surefoot.navigate.app.terrain import edited
from surefoot.settings.editing import rewrite, with_settings
from surefoot.settings.loading import MOST_BYTES, from_toml, load, read_toml, validate
from surefoot.settings.section import Section, TaskPath, value_of
from surefoot.settings.shapes import extent_of
from surefoot.setup.calibrating import coordinates_of
from surefoot.tasks.coordinates import as_setting
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import next_picture
from surefoot.vision.labels import with_walls

# Metres to draw on, where no camera sees the floor.
BLANK_FLOOR, BLANK_MARGIN = ((-2.0, -2.0), (3.5, 2.5)), 0.5


class _Maps(Section):
    course: TaskPath | None = None
    terrain: MapSection | None = None


class CourseEditor:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._photo: tuple[Picture, Calibration] | None = None  # to find terrains in
        self._simulated: tuple[object, tuple[Picture, Calibration]] | None = None

    def task(self) -> FloorTask:
        return load(self._task_type(), self._lab.task.path)

    def floor(self) -> pictures.Encoded:
        """Return the floor from straight above, to draw on."""
        ros_map, terrain_map = self._maps()
        if self._lab.setup.pose:
            grid = self._canvas(ros_map, terrain_map)
            floor = floor_on(grid, terrain_map)
        else:
            floor, resolution, origin = pictures.floor_from_frame(*self._view())
            grid = Grid(floor.shape[:2], resolution, origin)
        if ros_map:
            free, occupied = ros_map.on(grid)
            floor[~free] //= 2
            floor = with_walls(floor, occupied)
        return pictures.stored_floor(floor, grid.resolution, grid.origin)

    def _maps(self) -> tuple[OccupancyMap | None, MapSection | None]:
        """Return the task's maps, which are needed to draw on before its course is whole."""
        path = self._lab.task.path
        table = read_toml(path)
        given = {
            name: value_of(section, "map")
            for name in ("course", "terrain")
            if isinstance(section := value_of(table, name), dict)
        }
        maps = from_toml(_Maps, given, path)
        return read_ros_map(maps.course) if maps.course else None, maps.terrain

    def _canvas(self, ros_map: OccupancyMap | None, terrain_map: MapSection | None) -> Grid:
        """Return cells over the bounds, or else a map, or else some floor around zero."""
        try:
            box = np.reshape(extent_of(self.task().course.bounds), (2, 2))
        except InputError:  # there may be no course yet
            box = np.array(BLANK_FLOOR)
            if ros_map:
                box = np.reshape(ros_map.free_box(), (2, 2))
            elif terrain_map:
                grid = map_picture(terrain_map)[1]
                box = grid.centres_of(np.array([(0, 0), grid.shape]) - 0.5)
        span, (x, y) = box[1] - box[0] + 2 * BLANK_MARGIN, (box[0] - BLANK_MARGIN).tolist()
        resolution = span.max() / pictures.LONGEST_SIDE
        return Grid(tuple(np.ceil(span[::-1] / resolution).astype(int)), resolution, (x, y))

    def _view(self) -> tuple[Picture, Calibration]:
        if self._lab.setup.robot.simulated:
            return self._simulated_view(self.task())
        calibration, picture = self._lab.calibration(), self._lab.frame()
        if size_of(picture) != calibration.size:
            raise NotNowError("the camera's resolution has changed; calibrate it again")
        return picture, calibration

    def save_course(
        self, drawing: dict[str, Any], made_in: Mapping[str, str], version: str | None
    ) -> None:
        setup = self._lab.setup
        calibration = None if setup.robot.simulated or setup.pose else self._lab.calibration()
        coordinates = calibration.coordinates if calibration else ""

        def check(task: FloorTask) -> None:
            if "edits" in stale_parts(task, coordinates):  # they are checked when they are kept
                task = task.model_copy(update={"terrain": TerrainSection()})
            blank_course(task)
            if calibration:
                check_in_view(task.course, calibration)

        self._save(
            "course", drawing, check, version=version, coordinates=coordinates, made_in=made_in
        )

    def save_edits(self, edits: list[TerrainEdit], version: str | None) -> None:
        saved = self.task().terrain.edits

        def check(task: FloorTask) -> None:
            """Check the new edits alone, so that old ones that lie off the course can be undone."""
            blank = drawn_course(task)
            edited(blank.terrain, [edit for edit in edits if edit not in saved], grid_of(blank))

        tables = {"edits": [edit.model_dump(exclude_defaults=True, mode="json") for edit in edits]}
        coordinates = coordinates_of(self._lab.setup)
        self._save("terrain", tables, check, version=version, coordinates=coordinates, made_in={})

    def find_terrain(self) -> None:
        """Photograph the floor, and refuse if a run could not find its terrains."""
        self._photo = None if self._lab.setup.pose else self._view()
        self.terrain()

    def terrain(self) -> pictures.Encoded:
        """Return the terrains that a run of the saved task would make of the photograph."""
        task, photo = self.task(), self._photo
        if task.pose:
            blank, calibration = blank_course(task), None
            floor = floor_on(grid_of(blank), task.terrain.map)
        elif not photo or photo[1].coordinates != coordinates_of(self._lab.setup):
            raise NotFoundError("no terrains have been found under this calibration; find them")
        else:
            picture, calibration = self._view() if task.robot.simulated else photo
            floor = floor_in(picture, calibration, blank := blank_course(task))
        check_maps(task, blank, calibration)
        course = surveyed_course(task, blank, calibration, floor)
        return pictures.terrain_overlay(course.terrain, course.allowed, *grid_of(course)[1:3])

    def _simulated_view(self, task: FloorTask) -> tuple[Picture, Calibration]:
        scene = task.model_dump(exclude={"course", "learning", "terrain"}), task.course.bounds
        if not self._simulated or self._simulated[0] != scene:
            overhead = task.simulated_rig(seed=0).overhead
            assert overhead
            self._simulated = scene, (next_picture(overhead.camera), overhead.calibration)
        return self._simulated[1]

    def _save(
        self,
        name: str,
        parts: dict[str, Any],
        check: Callable[[FloorTask], object],
        *,
        version: str | None,
        coordinates: str,
        made_in: Mapping[str, str],
    ) -> None:
        """Change parts in the table `name`, if the file is at `version` and then passes `check`.

        A part that is wholly new is tied to the camera's `coordinates`, unless `made_in` gives
        others. One that holds anything from before keeps those that it had.
        """
        if not (file := self._lab.task).editable:
            raise NotNowError("a built-in task cannot be changed; make one with `surefoot init`")
        text = read_text(file.path, MOST_BYTES)
        try:
            before = self.task()
        except InputError:  # there may be no course yet
            before = None
        check_version(version, before, coordinates)
        text = with_settings(text, name, parts)
        if coordinates:
            after, old, names = self._parsed(text), before.parts() if before else {}, {}
            for part, value in after.parts().items():
                is_new = part in parts and not _keeps_any_of(value, old.get(part))
                had = None if is_new else after.course.made_in(part)
                names[part] = made_in.get(part) or had or coordinates
            text = with_settings(text, "course", {"coordinates": as_setting(names)})
        check(self._parsed(text))
        rewrite(file.path, text)

    def _parsed(self, text: str) -> FloorTask:
        folder = self._lab.task.path.parent
        return validate(self._task_type(), tomllib.loads(text), "the drawing", folder)

    def _task_type(self) -> type[FloorTask]:
        return self._lab.task.task_type(FloorTask, "this task has no course or terrains")


def _keeps_any_of(new: Any, old: Any) -> bool:
    return any(item in old for item in new) if type(new) is type(old) is list else new == old
