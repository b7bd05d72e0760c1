"""Whether any route at all leads to the goal, however well the robot drives."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.geometry import Pose
from surefoot.mission.passages import Passage
from surefoot.navigate import Course
from surefoot.navigate.masks import regions_of

SAMPLES = 20_000  # places from which passages are tried
BEARINGS = 16  # at each, for a passage that may go any way


def can_reach(course: Course, start: Pose, passages: Sequence[Passage]) -> bool:
    regions = regions_of(course.allowed)
    reached, goals = {regions[course.cell_of(course.nearest_allowed(start))]}, regions[course.goal]
    if np.isin(goals, list(reached)).any():
        return True
    places = course.some_places(SAMPLES)
    joins: set[tuple[int, int]] = set()
    for passage in passages:
        edge = passage.gate.edge
        first, count = (edge.heading, 2) if edge else (0, BEARINGS)
        for heading in first + np.arange(count) * math.tau / count:
            ends = passage.joins(np.column_stack([places, np.full(len(places), heading)]))
            cells = ((end // course.resolution).astype(int) for end in ends)
            joins.update(zip(*(regions[cell[:, 1], cell[:, 0]] for cell in cells), strict=True))
    while more := {to for origin, to in joins if to and origin in reached} - reached:
        reached |= more
    return bool(np.isin(goals, list(reached)).any())
