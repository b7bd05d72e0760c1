"""Holes in radio coverage: discs where the link was lost, outside any marked dropout zone."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Mask
from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.mission import constants as const
from surefoot.navigate import Course


class Hole(NamedTuple):
    x: float
    y: float
    radius: float


def hole_ahead(pose: Pose, travel: float, wheelbase: float) -> Hole:
    """Return the hole just ahead of a drive of `travel` metres that began in range."""
    radius = const.HOLE_RADIUS * wheelbase
    ahead = math.copysign(radius + max(abs(travel), radius / 2) / 2, travel)
    return Hole(*apply_outcome(pose, Displacement(ahead, 0, 0))[:2], radius)


def hole_around(pose: Pose, wheelbase: float) -> Hole:
    return Hole(pose.x, pose.y, const.HOLE_RADIUS * wheelbase)


def clear_of(hole: Hole, course: Course) -> Mask:
    """Return the cells outside the hole. The goal is taken to be in range."""
    ys, xs = (np.indices(course.goal.shape) + 0.5) * course.resolution
    x, y = np.subtract(hole[:2], course.origin)
    return np.asarray(course.goal | (np.hypot(xs - x, ys - y) > hole.radius))
