"""Borders: strips on which a large robot has its tracks on two terrains at once."""

import numpy as np

from surefoot.navigate import Course
from surefoot.navigate.masks import depth_in


def with_borders(course: Course, reach: float) -> Course:
    """Give all ground within `reach` metres of another terrain one new label, the highest.

    There the robot turns about whichever part grips, or not at all, which says nothing of how it
    drives on either terrain.
    """
    terrain = course.terrain.astype(np.int32)
    for label in course.labels:
        own = course.terrain == label
        terrain[own & (depth_in(own) * course.resolution <= reach)] = int(course.terrain.max()) + 1
    return course.replace(terrain=terrain)
