"""A course's terrains: found in a photograph or painted, and then corrected by a person."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from surefoot.arrays import Ints, Picture, size_of
from surefoot.errors import InputError
from surefoot.navigate import Course
from surefoot.navigate.app.painting import paint
from surefoot.navigate.app.task import FloorTask, TerrainEdit, TerrainSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.labels import labels_from_paint
from surefoot.vision.pictures import read_picture
from surefoot.vision.terrain import segment

UNPAINTED = "#f70bd3"  # for the clear parts of a layer; nobody paints in just this colour


def edited(terrain: Ints, edits: Sequence[TerrainEdit], resolution: float) -> Ints:
    """Return corrected terrains. Edits name them by places, since labels differ between photos."""

    def label_at(x: float, y: float) -> int:
        row, col = int(y // resolution), int(x // resolution)
        if not (0 <= row < len(terrain) and 0 <= col < terrain.shape[1]):
            raise InputError(
                f"terrain.edits names ({x:g}, {y:g}), outside the bounds; undo or remove that edit"
            )
        return int(terrain[row, col])

    terrain = terrain.copy()
    for edit in edits:
        if edit.merge:
            cells = terrain == label_at(*edit.merge)
        else:
            cells = paint(edit.area, terrain.shape, resolution)
        unused = np.bincount(terrain.ravel(), minlength=256).argmin()
        terrain[cells] = label_at(*edit.like) if edit.like else unused
    return terrain


def terrain_of(task: FloorTask, course: Course, calibration: Calibration, floor: Picture) -> Ints:
    """Return the terrains as painted, or else as found in the floor; before any edits."""
    if (painted := painted_terrain(task.terrain, course, calibration)) is not None:
        return painted
    return _found_terrain(task, course, floor)


def painted_terrain(
    section: TerrainSection, course: Course, calibration: Calibration
) -> Ints | None:
    """Return the user's own labels, which are painted over the camera's picture, if any."""
    if section.labels is None:
        return None
    painted = read_picture(section.labels, UNPAINTED)
    (width, height), size = size_of(painted), calibration.size
    if not math.isclose(width / height, size[0] / size[1], rel_tol=0.02):
        raise InputError(
            f"{section.labels} is {width}x{height}, but the camera's picture is "
            f"{size[0]}x{size[1]}; paint over photo.png from a run folder"
        )
    labels = labels_from_paint(painted)
    return calibration.floor_view(labels, course.terrain.shape, course.resolution, smooth=False)


def _found_terrain(task: FloorTask, course: Course, floor: Picture) -> Ints:
    """Segment the part of the floor within the bounds, so that the room around is no terrain.

    Keep-outs and obstacles have no say, or drawing one would change what the edits' places name.
    """
    section, bounds = (
        task.terrain,
        paint(task.course.bounds, course.terrain.shape, course.resolution),
    )
    left, bottom, width, height = cv2.boundingRect(bounds.view(np.uint8))
    rules = section.rules_for(task.learning.agent)
    area = width * height * course.resolution**2
    labels = segment(
        floor[bottom : bottom + height, left : left + width],
        smallest_region=min(rules["smallest_region"] / area, 0.5),
        rare_share=rules["rare_share"],
    )
    rows, cols = course.terrain.shape
    return np.pad(labels, ((bottom, rows - bottom - height), (left, cols - left - width)), "edge")
