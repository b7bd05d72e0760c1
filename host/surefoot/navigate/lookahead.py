"""One-step look-ahead from the exact pose, checked against the full-resolution masks."""

import math

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.compiled import compiled
from surefoot.geometry import Pose
from surefoot.navigate.course import Course
from surefoot.navigate.masks import CELL_DIAGONAL, is_clear
from surefoot.navigate.planning.grid import Grid


def landings(pose: Pose, outcomes: Floats) -> Floats:
    """Return `apply_outcome` for each row of `outcomes`, with headings left unwrapped."""
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return np.asarray(outcomes @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + pose)


def stays_allowed(course: Course, pose: Pose, ends: Floats) -> Mask:
    """Return which of the moves from `pose` stay on allowed ground and off walls all the way."""
    x, y, _ = course.in_cells(pose).tolist()
    clear = _stays_allowed(course.clearance, x, y, course.in_cells(ends))
    clear[clear] = course.clears_walls(pose, ends[clear])
    return clear


def values_at(grid: Grid, values: Floats, poses: Floats) -> Floats:
    """Return 1 for poses in the goal, and for other allowed poses the interpolated value."""
    course = grid.course
    in_cells = course.in_cells(poses) / (1, 1, math.tau / grid.headings)
    frame = (*course.in_cells((*grid.origin, 0))[:2].tolist(), grid.cell / course.resolution)
    return _values_at(course.clearance, course.goal, grid.goal, frame, values, in_cells)


@compiled
def _stays_allowed(clearance: Floats, x: float, y: float, ends: Floats) -> Mask:
    clear = np.empty(len(ends), np.bool_)
    for index in range(len(ends)):
        clear[index] = is_clear(clearance, x, y, ends[index, 0], ends[index, 1])
    return clear


@compiled
def _values_at(
    clearance: Floats,
    goal: Mask,
    grid_goal: Mask,
    frame: tuple[float, ...],
    values: Floats,
    poses: Floats,
) -> Floats:
    left, bottom, cell = frame
    headings, rows, cols = values.shape
    found = np.zeros(len(poses))
    for index in range(len(poses)):
        x, y, heading = poses[index, 0], poses[index, 1], poses[index, 2]
        if goal[int(y), int(x)]:
            found[index] = 1.0
            continue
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
                if grid_goal[row, col]:  # almost in the goal is not in it
                    share *= 1e-3
                weight += share
                total += share * (1 - k_share) * values[first_k % headings, row, col]
                total += share * k_share * values[(first_k + 1) % headings, row, col]
        if weight > 0:
            found[index] = total / weight
    return found
