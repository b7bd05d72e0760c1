"""Turns a task's shapes and a photograph of the floor into the `Course` that is driven."""

import math

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose, place_in_words
from surefoot.navigate import Course
from surefoot.navigate.app.grids import Grid, grid_of, resampled
from surefoot.navigate.app.layers import layers_of, map_picture, mapped_terrain
from surefoot.navigate.app.painting import paint_on
from surefoot.navigate.app.ros_map import read_ros_map
from surefoot.navigate.app.task import CourseSection, FloorTask, MapSection
from surefoot.navigate.app.terrain import edited, terrain_of
from surefoot.navigate.course import MOST_CELLS
from surefoot.settings.shapes import extent_of
from surefoot.vision.calibration import Calibration
from surefoot.vision.trust import check_trusted, in_view, places_over

MARGIN = 0.05  # metres of floor kept beyond the bounds, for pictures
NEAR_ZERO = 1.0  # metres
UNSEEN_GREY = 190


def drawn_course(task: FloorTask) -> Course:
    """Return the course as its table draws it, with one terrain and no check of a way."""
    section, start = task.course, Pose(*task.course.start)
    ros_map = read_ros_map(section.map) if section.map else None
    grid = grid_for(task, ros_map.grid.origin if ros_map else (0.0, 0.0))
    bounds, forbidden, goal, walls = (
        paint_on(grid, area)
        for area in (section.bounds, section.forbidden, section.goal, section.walls)
    )
    if ros_map:
        free, occupied = ros_map.on(grid)
        bounds, walls = bounds & free, walls | occupied
    if not (goal & bounds).any():
        where = "off the map's free ground" if ros_map else "outside the bounds"
        raise InputError(f"the goal cannot be reached, because it is {where}; move it")
    course = Course(np.zeros(grid.shape, np.uint8), bounds & ~forbidden, goal, *grid[1:3])
    try:
        course = course.replace(walls=walls, footprint=task.robot.footprint)
    except InputError as error:
        raise InputError(
            "the robot's body does not fit in the goal; move it away from the walls, or check "
            "the robot's size"
        ) from error
    row, col = course.cell_of(start)
    if 0 <= row < grid.shape[0] and 0 <= col < grid.shape[1] and forbidden[row, col]:
        raise InputError("the start is on forbidden ground; move it, or that keep-out")
    if course.ending(start, start) == "goal":
        raise InputError("the start is inside the goal; move one of them")
    return course


def grid_for(task: FloorTask, anchor: tuple[float, float] = (0.0, 0.0)) -> Grid:
    """Return cells with a corner at `anchor`, over the bounds and any wall within reach of them."""
    section = task.course
    reach = math.hypot(*task.robot.footprint) / 2 if section.walls or section.map else 0.0
    least, most = np.reshape(extent_of(section.bounds), (2, 2)) - anchor
    least, most = least - reach, most + reach
    first = np.floor((least - MARGIN) / section.resolution)
    # Bounds just beyond zero are shown from zero, unless that would take much more memory.
    first[(least >= 0) & (least <= np.maximum(most - least, NEAR_ZERO))] = 0
    cols, rows = (np.ceil((most + MARGIN) / section.resolution) - first).astype(int).tolist()
    if rows * cols > MOST_CELLS:
        raise InputError(f"the course has over {MOST_CELLS:,} cells; use a coarser resolution")
    x, y = (first * section.resolution + anchor).tolist()
    return Grid((rows, cols), section.resolution, (x, y))


def stale_parts(task: FloorTask, coordinates: str) -> list[str]:
    """Return the parts drawn under another calibration than the one with this id, if any."""
    made_in = task.course.made_in
    return [
        part for part in task.parts() if coordinates and made_in(part) not in (None, coordinates)
    ]


def check_coordinates(task: FloorTask, calibration: Calibration) -> None:
    if stale := stale_parts(task, calibration.coordinates):
        raise InputError(
            "the course was drawn under an earlier calibration, and these may now lie elsewhere: "
            f"{', '.join(stale)}. Look at them in `surefoot serve`, and keep or redraw them; or "
            f'put them right in the file, and set course.coordinates = "{calibration.coordinates}"'
        )


def check_in_view(section: CourseSection, calibration: Calibration) -> None:
    """Refuse bounds that hold floor which the camera cannot see, or cannot place surely."""
    for shape in section.bounds:
        places = places_over(np.array(shape.outline()))
        if (hidden := ~in_view(calibration, places)).any():
            place = place_in_words(*places[hidden.argmax()])
            raise InputError(
                f"the camera cannot see {place} on the bounds; raise it or shrink the bounds"
            )
        check_trusted(calibration, places)


def blank_course(task: FloorTask) -> Course:
    """Return the course with one terrain, having checked all that needs no camera."""
    course = task.open_course()
    edited(course.terrain, task.terrain.edits, grid_of(course))  # refuses places that are off it
    return course


def floor_in(photo: Picture, calibration: Calibration, course: Course) -> Picture:
    """Return a photograph resampled onto the course's cells."""
    return calibration.floor_view(photo, *grid_of(course)[:3])


def floor_on(grid: Grid, section: MapSection | None) -> Picture:
    """Return the picture of a floor that no camera sees: its terrain map, or else plain grey."""
    if section:
        return resampled(*map_picture(section), grid, UNSEEN_GREY)
    return np.full((*grid.shape, 3), UNSEEN_GREY, np.uint8)


def surveyed_course(
    task: FloorTask, blank: Course, calibration: Calibration | None, floor: Picture
) -> Course:
    """Return the course with its layers and terrains. With no camera or map, edits make those."""
    terrain = blank.terrain
    if task.terrain.map:
        terrain = mapped_terrain(task, task.terrain.map, blank)
    elif calibration:
        terrain = terrain_of(task, blank, calibration, floor)
    terrain = edited(terrain, task.terrain.edits, grid_of(blank))
    return blank.replace(terrain=terrain, layers=layers_of(task, blank, calibration))
