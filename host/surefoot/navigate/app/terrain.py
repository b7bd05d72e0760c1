"""A course's terrains: found in a photograph or painted, and then corrected by a person."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from surefoot.arrays import Ints, Picture, size_of
from surefoot.errors import InputError
from surefoot.geometry import place_in_words
from surefoot.navigate import Course
from surefoot.navigate.app.grids import Grid, grid_of
from surefoot.navigate.app.painting import paint_on
from surefoot.navigate.app.task import FloorTask, TerrainEdit, TerrainSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.labels import labels_from_paint
from surefoot.vision.pictures import read_picture
from surefoot.vision.terrain import segment

UNPAINTED = "#f70bd3"  # for the clear parts of a layer; nobody paints in just this colour


def edited(terrain: Ints, edits: Sequence[TerrainEdit], grid: Grid) -> Ints:
    """Return corrected terrains. Edits name them by places, since labels differ between photos."""

    def label_at(x: float, y: float) -> int:
        row, col = (
            int(metres // grid.resolution) for metres in np.subtract((x, y), grid.origin)[::-1]
        )
        if not (0 <= row < len(terrain) and 0 <= col < terrain.shape[1]):
            raise InputError(
                f"terrain.edits names {place_in_words(x, y)}, outside the bounds; "
                "undo or remove that edit"
            )
        return int(terrain[row, col])

    terrain = terrain.copy()
    for edit in edits:
        cells = terrain == label_at(*edit.merge) if edit.merge else paint_on(grid, edit.area)
        unused = np.bincount(terrain.ravel(), minlength=256).argmin()
        terrain[cells] = label_at(*edit.like) if edit.like else unused
    return terrain


def terrain_of(task: FloorTask, course: Course, calibration: Calibration, floor: Picture) -> Ints:
    """Return the terrains as painted, or else as found in the floor; before any edits."""
    if (painted := painted_terrain(task.terrain, course, calibration)) is not None:
        return painted
    return found_terrain(task, grid_of(course), floor)


def painted_terrain(
    section: TerrainSection, course: Course, calibration: Calibration
) -> Ints | None:
    """Return the user's own labels, which are painted over the camera's picture, if any."""
    if section.labels is None:
        return None
    painted = read_picture(section.labels, UNPAINTED)
    check_like_photo(painted, section.labels, calibration)
    return calibration.floor_view(labels_from_paint(painted), *grid_of(course)[:3], smooth=False)


def check_like_photo(picture: Picture, path: Path, calibration: Calibration) -> None:
    """Refuse a picture that cannot be the camera's view, at any scale."""
    (width, height), size = size_of(picture), calibration.size
    if not math.isclose(width / height, size[0] / size[1], rel_tol=0.02):
        raise InputError(
            f"{path} is {width}x{height}, but the camera's picture is "
            f"{size[0]}x{size[1]}; match it to photo.png from a run folder"
        )


def found_terrain(task: FloorTask, grid: Grid, floor: Picture) -> Ints:
    """Segment the part of the floor within the bounds, so that the room around is no terrain.

    Keep-outs and obstacles have no say, or drawing one would change what the edits' places name.
    """
    section, bounds = task.terrain, paint_on(grid, task.course.bounds)
    left, bottom, width, height = cv2.boundingRect(bounds.view(np.uint8))
    rules = section.rules_for(task.learning.agent)
    area = width * height * grid.resolution**2
    labels = segment(
        floor[bottom : bottom + height, left : left + width],
        smallest_region=min(rules["smallest_region"] / area, 0.5),
        rare_share=rules["rare_share"],
    )
    rows, cols = grid.shape
    return np.pad(labels, ((bottom, rows - bottom - height), (left, cols - left - width)), "edge")
