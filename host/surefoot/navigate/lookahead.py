"""One-step look-ahead from the exact pose, checked against the full-resolution masks."""

import math

import numpy as np
from numpy.typing import ArrayLike

from surefoot.arrays import Floats, Mask
from surefoot.compiled import compiled
from surefoot.geometry import Pose
from surefoot.navigate.course import Course
from surefoot.navigate.masks import CELL_DIAGONAL, is_clear
from surefoot.navigate.moves import ARC_PARTS, along
from surefoot.navigate.planning.grid import Grid


def landings(pose: Pose, outcomes: Floats) -> Floats:
    """Return `apply_outcome` for each row of `outcomes`, with headings left unwrapped."""
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return np.asarray(outcomes @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + pose)


def stays_allowed(course: Course, starts: ArrayLike, ends: Floats) -> Mask:
    """Return which moves, from one pose or from one each, stay allowed and off the walls."""
    starts = np.broadcast_to(starts, ends.shape)
    clear = _stays_allowed(course.clearance, course.in_cells(starts), course.in_cells(ends))
    clear[clear] = course.clears_walls(starts[clear], ends[clear])
    return clear


def arcs_stay_allowed(course: Course, pose: Pose, outcomes: Floats) -> Mask:
    """Return the same for moves that are too long to be taken for straight lines."""
    clear, before = np.ones(len(outcomes), bool), np.tile(pose, (len(outcomes), 1))
    for part in along(outcomes, ARC_PARTS):
        after = landings(pose, part)
        clear[clear] = stays_allowed(course, before[clear], after[clear])
        before = after
    return clear


def values_at(grid: Grid, values: Floats, poses: Floats) -> Floats:
    """Return 1 for poses in the goal, and for other allowed poses the interpolated value."""
    course = grid.course
    in_cells = course.in_cells(poses) / (1, 1, math.tau / grid.headings)
    frame = (*course.in_cells((*grid.origin, 0))[:2].tolist(), grid.cell / course.resolution)
    arrived = course.goal[in_cells[:, 1].astype(int), in_cells[:, 0].astype(int)]
    found = _values_at(course.clearance, grid.arrived, frame, values, in_cells)
    return np.where(arrived & course.faces(poses[:, 2]), 1, found)


@compiled
def _stays_allowed(clearance: Floats, starts: Floats, ends: Floats) -> Mask:
    clear = np.empty(len(ends), np.bool_)
    for index in range(len(ends)):
        x, y = starts[index, 0], starts[index, 1]
        clear[index] = is_clear(clearance, x, y, ends[index, 0], ends[index, 1])
    return clear


@compiled
def _values_at(
    clearance: Floats,
    arrived: Mask,
    frame: tuple[float, ...],
    values: Floats,
    poses: Floats,
) -> Floats:
    left, bottom, cell = frame
    headings, rows, cols = values.shape
    found = np.zeros(len(poses))
    for index in range(len(poses)):
        x, y, heading = poses[index, 0], poses[index, 1], poses[index, 2]
        in_the_open = clearance[int(y), int(x)] > CELL_DIAGONAL * (cell + 1)
        across, down = (x - left) / cell - 0.5, (y - bottom) / cell - 0.5
        first_k, k_share = math.floor(heading), heading - math.floor(heading)
        total = weight = 0.0
        for row in range(max(math.floor(down), 0), min(math.floor(down) + 2, rows)):
            for col in range(max(math.floor(across), 0), min(math.floor(across) + 2, cols)):
                # A state behind a wall says nothing about this side of it.
                centre_x, centre_y = left + (col + 0.5) * cell, bottom + (row + 0.5) * cell
                if not (in_the_open or is_clear(clearance, x, y, centre_x, centre_y)):
                    continue
                share = (1 - abs(down - row)) * (1 - abs(across - col)) + 1e-9
                for up in range(2):
                    k = (first_k + up) % headings
                    part = share * (k_share if up else 1 - k_share)
                    if arrived[k, row, col]:  # almost in the goal is not in it
                        part *= 1e-3
                    weight += part
                    total += part * values[k, row, col]
        if weight > 0:
            found[index] = total / weight
    return found
