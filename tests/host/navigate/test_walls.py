"""Walls, the footprint and the origin, against points spread over the body as it moves."""

import math

import numpy as np
import pytest

from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course, Navigator


def course_with(walls, resolution, footprint, origin=(0, 0)):
    everywhere = np.ones_like(walls)
    return Course(
        walls * 0, everywhere, everywhere, resolution, origin, walls=walls, footprint=footprint
    )


def touches(course, start, end, grown):
    """Tell whether any point of the body, grown by some metres, ever lies in a wall's cell."""
    along, across = (np.linspace(-1, 1, 41) * (side / 2 + grown) for side in course.footprint)
    time = np.linspace(0, 1, 41)[:, None, None]
    heading = start[2] + time * math.remainder(end[2] - start[2], math.tau)
    centre = complex(*start[:2]) + time * complex(*(end - start)[:2]) - complex(*course.origin)
    cells = (centre + (along[:, None] + 1j * across) * np.exp(1j * heading)) / course.resolution
    rows, cols = np.floor(cells.imag).astype(int), np.floor(cells.real).astype(int)
    on = (rows >= 0) & (rows < len(course.walls)) & (cols >= 0) & (cols < course.walls.shape[1])
    return course.walls[rows[on], cols[on]].any()


@pytest.mark.parametrize(
    ("resolution", "footprint", "origin"),
    [(0.01, (0.3, 0.1), (0, 0)), (0.05, (0.17, 0.15), (-3, 2)), (0.02, (0.1, 0.3), (5e5, -5e6))],
)
def test_a_move_is_clear_just_when_the_body_touches_nothing(resolution, footprint, origin):
    rng, side = np.random.default_rng(0), round(1.5 / resolution)
    walls = np.zeros((side, side), bool)
    walls[tuple(rng.integers(side, size=(2, 12)))] = True  # posts of one cell
    walls[0] = walls[side // 2, : side // 3] = True
    course = course_with(walls, resolution, footprint, origin)
    starts = rng.uniform((0, 0, -4), (1.5, 1.5, 4), (200, 3)) + np.array((*origin, 0))
    ends = starts + rng.uniform(-1, 1, (200, 3)) * (0.15, 0.15, 1)
    clear = course.clears_walls(starts, ends)
    assert 40 < clear.sum() < 160
    for start, end, is_clear in zip(starts, ends, clear, strict=True):
        assert touches(course, start, end, 0 if is_clear else 0.006) != is_clear


def test_a_post_under_the_nose_is_touched():
    walls = np.zeros((100, 100), bool)
    walls[50, 62] = True
    course = course_with(walls, 0.01, (0.4, 0.1))
    assert course.ending(Pose(0.3, 0.5, 0), Pose(0.4, 0.5, 0)) == "goal"
    assert course.ending(Pose(0.4, 0.5, 0), Pose(0.5, 0.5, 0)) == "out"
    with pytest.raises(InputError, match="touches a wall"):
        course.check_start(Pose(0.5, 0.5, 0))
    course.check_start(Pose(0.5, 0.5, math.pi / 2))


def test_a_corridor_that_just_fits_is_open_but_not_for_turning():
    walls = np.ones((10, 40), bool)
    walls[3:7] = False  # 0.2 m
    course = course_with(walls, 0.05, (0.17, 0.19), (-1, -1))
    start, ends = Pose(-0.5, -0.75, 0), np.array([(0.5, -0.75, 0), (-0.5, -0.75, 0.3)])
    assert course.allows(start)
    assert course.clears_walls(start, ends).tolist() == [True, False]


def test_a_pose_far_off_a_large_course_is_refused():
    y, x = np.mgrid[:100, :100]
    navigator = Navigator(Course(x * 0, y >= 0, x > 95, 0.1, (-20, -20)), ["ahead"])
    assert navigator.act((-20.1, -15, 0)) == "ahead"
    with pytest.raises(InputError, match="outside the bounds"):
        navigator.act((-22, -15, 0))
