"""What is under a robot that is too large to be on one terrain at a time.

With a wheel on ice and the rest on carpet, it may drive like nothing that it does on either.
"""

from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.navigate.course import Course

MOST_ASTRIDE = 48  # stances; a rarer one counts as the most like it
PLACES, HEADINGS = 1000, 12  # at which the course is searched for them
UNLIKE = 0.3  # factor on what one stance lends another, for each point at which they differ
POINTS = np.array([0, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])  # the centre, and then the corners
WEIGHTS = np.array([len(POINTS), 1, 1, 1, 1])  # so that the most alike has the same centre


class Footprint(NamedTuple):
    """Metres from the robot's centre to the corners at which it meets the ground."""

    ahead: float
    aside: float


def labels_under(course: Course, poses: Floats, footprints: Floats) -> Ints:
    """Return `[..., point]`. The two arrays broadcast, and terrains go on off the course."""
    offsets = footprints[..., :1] * POINTS.real + 1j * footprints[..., 1:] * POINTS.imag
    places = poses[..., :1] + 1j * poses[..., 1:2] + offsets * np.exp(1j * poses[..., 2:])
    cells = (places.imag // course.resolution, places.real // course.resolution)
    flat = np.ravel_multi_index(np.array(cells, int), course.terrain.shape, mode="clip")
    return course.terrain.take(flat).astype(np.int64)  # labels may be booleans


class Stances:
    """Numbers the ways to stand on a course: first on each terrain alone, and then astride several.

    `feels[action]` is whether an action depends on more than the terrain under the centre.
    """

    def __init__(self, course: Course, footprint: Footprint | None, feels: Mask) -> None:
        self._course, self.footprint, self.feels = course, footprint, feels
        self._labels = np.repeat(course.labels, len(POINTS)).reshape(-1, len(POINTS))
        if footprint:
            self._labels = np.vstack([self._labels, self._commonest_astride()])
        self.terrains: Ints = np.searchsorted(course.labels, self._labels[:, 0])  # at the centre
        numbers = np.arange(len(self._labels))
        self.astride = numbers >= len(course.labels)
        # By stance and action, the stance under which that outcome is learned.
        self.homes = np.where(feels, numbers[:, None], self.terrains[:, None])
        # From 0 to 1. Plain terrains are all taken to be alike, until they drive differently.
        differences = (self._labels[:, None] != self._labels).sum(axis=2)
        self.likeness = np.where(self.astride[:, None] | self.astride, UNLIKE**differences, 1)

    def at(self, poses: Floats) -> Ints:
        """There must be a footprint."""
        under = labels_under(self._course, poses, np.array(self.footprint))
        return np.asarray(((under[..., None, :] != self._labels) @ WEIGHTS).argmin(axis=-1))

    def _commonest_astride(self) -> Ints:
        course = self._course
        places = course.some_places(PLACES).repeat(HEADINGS, axis=0)
        # Steps of a radian, unlike any share of a turn, give each place other headings.
        poses = np.column_stack([places, np.arange(len(places))])
        under = labels_under(course, poses, np.array(self.footprint))
        found, counts = np.unique(under[np.ptp(under, axis=1) > 0], axis=0, return_counts=True)
        return found[np.argsort(-counts, kind="stable")[:MOST_ASTRIDE]]
