"""Turns a task's shapes and a photograph of the floor into the `Course` that is driven."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course
from surefoot.navigate.app.painting import paint
from surefoot.navigate.app.task import CourseSection, FloorTask
from surefoot.navigate.app.terrain import edited, terrain_of
from surefoot.settings.shapes import extent_of
from surefoot.vision.calibration import Calibration
from surefoot.vision.trust import check_trusted, in_view, places_over

MARGIN = 0.05  # metres of floor kept beyond the bounds, for pictures
UNSEEN_GREY = 190


def drawn_course(task: FloorTask) -> Course:
    """Return the course as its table draws it, with one terrain and no check of a way."""
    section = task.course
    *_, width, height = extent_of(section.bounds)
    shape = tuple(math.ceil((side + MARGIN) / section.resolution) for side in (height, width))
    bounds, forbidden, goal = (
        paint(area, shape, section.resolution)
        for area in (section.bounds, section.forbidden, section.goal)
    )
    if not (goal & bounds).any():
        raise InputError("the goal cannot be reached, because it is outside the bounds; move it")
    terrain, footprint = np.zeros(shape, np.uint8), task.robot.footprint
    course = Course(terrain, bounds & ~forbidden, goal, section.resolution, footprint=footprint)
    start = Pose(*section.start)
    row, col = (int(metres // section.resolution) for metres in (start.y, start.x))
    if 0 <= row < shape[0] and 0 <= col < shape[1] and forbidden[row, col]:
        raise InputError("the start is on forbidden ground; move it, or that keep-out")
    if course.ending(start, start) == "goal":
        raise InputError("the start is inside the goal; move one of them")
    return course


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
            x, y = places[hidden.argmax()]
            raise InputError(
                f"the camera cannot see ({x:g}, {y:g}) on the bounds; raise it or shrink the bounds"
            )
        check_trusted(calibration, places)


def blank_course(task: FloorTask) -> Course:
    """Return the course with one terrain, having checked all that needs no camera."""
    course = task.open_course()
    edited(course.terrain, task.terrain.edits, course.resolution)  # refuses places that are off it
    return course


def floor_in(photo: Picture, calibration: Calibration, course: Course) -> Picture:
    """Return a photograph resampled onto the course's cells."""
    return calibration.floor_view(photo, course.terrain.shape, course.resolution)


def unseen_floor(shape: Sequence[int]) -> Picture:
    """Return a plain picture of so many rows and columns, for a floor that no camera sees."""
    return np.full((*shape, 3), UNSEEN_GREY, np.uint8)


def surveyed_course(
    task: FloorTask, blank: Course, calibration: Calibration | None, floor: Picture
) -> Course:
    """Return the course with its terrains. With no camera, it has only those of the edits."""
    terrain = terrain_of(task, blank, calibration, floor) if calibration else blank.terrain
    terrain = edited(terrain, task.terrain.edits, blank.resolution)
    return blank.replace(terrain=terrain)
