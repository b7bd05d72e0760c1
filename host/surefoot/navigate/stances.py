"""Stances (the terrains under a robot's centre and corners), and the search for its footprint."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.geometry import Displacement, Pose
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course

PLACES, HEADINGS = 1000, 12  # at which the course is searched for stances
POINTS = np.array([0, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])  # the centre, and then the corners
WEIGHTS = np.array([len(POINTS), 1, 1, 1, 1])  # so that the most alike has the same centre


class Footprint(NamedTuple):
    """Metres from the robot's centre to the corners at which it meets the ground."""

    ahead: float
    aside: float


def labels_under(course: Course, poses: Floats, footprints: Floats) -> Ints:
    """Return the terrain labels under the footprints' `POINTS`, clipped to the course."""
    offsets = footprints[..., :1] * POINTS.real + 1j * footprints[..., 1:] * POINTS.imag
    poses = poses - (*course.origin, 0)
    places = poses[..., :1] + 1j * poses[..., 1:2] + offsets * np.exp(1j * poses[..., 2:])
    cells = (places.imag // course.resolution, places.real // course.resolution)
    flat = np.ravel_multi_index(np.array(cells, int), course.terrain.shape, mode="clip")
    return course.terrain.take(flat).astype(np.int64)  # labels may be booleans


class Stances:
    """Numbers a course's stances: first each single terrain, and then mixtures of several.

    `by_stance[action]` is whether that action depends on more than the terrain under the centre.
    """

    def __init__(self, course: Course, footprint: Footprint | None, by_stance: Mask) -> None:
        self._course, self.footprint, self.by_stance = course, footprint, by_stance
        self._labels = np.repeat(course.labels, len(POINTS)).reshape(-1, len(POINTS))
        if footprint:
            self._labels = np.vstack([self._labels, self._commonest_astride()])
        self.terrains: Ints = np.searchsorted(course.labels, self._labels[:, 0])  # at the centre
        numbers = np.arange(len(self._labels))
        self.astride = numbers >= len(course.labels)
        # By stance and action, the stance under which that outcome is learned.
        self.learned_as = np.where(by_stance, numbers[:, None], self.terrains[:, None])
        # From 0 to 1. Plain terrains are all taken to be alike, until they drive differently.
        differences = (self._labels[:, None] != self._labels).sum(axis=2)
        mixed = self.astride[:, None] | self.astride
        self.similarity = np.where(mixed, const.STANCE_SIMILARITY**differences, 1)

    def at(self, poses: Floats) -> Ints:
        """Return the nearest stance to each pose. There must be a footprint."""
        under = labels_under(self._course, poses, np.array(self.footprint))
        return np.asarray(((under[..., None, :] != self._labels) @ WEIGHTS).argmin(axis=-1))

    def _commonest_astride(self) -> Ints:
        course = self._course
        places = course.some_places(PLACES).repeat(HEADINGS, axis=0)
        # Steps of a radian, unlike any share of a turn, give each place other headings.
        poses = np.column_stack([places, np.arange(len(places))])
        under = labels_under(course, poses, np.array(self.footprint))
        found, counts = np.unique(under[np.ptp(under, axis=1) > 0], axis=0, return_counts=True)
        return found[np.argsort(-counts, kind="stable")[: const.MOST_STANCES]]


class FootprintSearch:
    """Scores candidate footprints by how much better they predict outcomes than the centre does."""

    def __init__(self, course: Course, actions: int) -> None:
        self._course = course
        sizes = np.geomspace(*const.FOOTPRINT_SIZES) * course.diagonal
        corners = np.outer(sizes, np.exp(1j * np.radians(const.FOOTPRINT_SHAPES))).ravel()
        self._footprints = np.column_stack([corners.real, corners.imag])
        self._evidence = np.zeros((len(corners), actions))
        self._times_astride = np.zeros((len(corners), actions), int)
        self._outcomes = [np.empty((0, 3))] * actions
        self._labels = [labels_under(course, np.empty((0, 1, 3)), self._footprints)] * actions
        self._best: int | None = None
        self.by_stance: Mask = np.zeros(actions, bool)  # by action

    @property
    def footprint(self) -> Footprint | None:
        """The best footprint, or None while the terrain under the centre predicts as well."""
        return None if self._best is None else Footprint(*self._footprints[self._best].tolist())

    def observe(self, pose: Pose, action: int, outcome: Displacement, spread: Floats) -> None:
        """Score one step. `spread` is the kernel width within which two outcomes count as alike."""
        under = labels_under(self._course, np.array(pose), self._footprints)
        outcomes, labels = self._outcomes[action], self._labels[action]
        if len(outcomes):
            gaps = (((outcomes - outcome) / (spread + 1e-12)) ** 2).sum(axis=1)
            kernel = (1 + gaps / 3) ** -3  # Student's t, so that one outlier proves little
            by_point = _shrunk_mean(kernel, labels[:, 0, 0] == under[0, 0], kernel.mean())
            by_corners = _shrunk_mean(kernel, (labels == under).all(axis=2), by_point)
            self._evidence[:, action] += np.log(by_corners / by_point) - const.SAMPLE_PENALTY
        self._times_astride[:, action] += np.ptp(under, axis=1) > 0
        self._outcomes[action] = np.vstack([outcomes[1 - const.SAMPLES_KEPT :], outcome])
        self._labels[action] = np.vstack([labels[1 - const.SAMPLES_KEPT :], under[None]])
        self._choose()

    def _choose(self) -> None:
        # A priori, each action is as likely to depend on the footprint as not.
        totals = (np.logaddexp(self._evidence, 0) - math.log(2)).sum(axis=1)
        first = math.log(len(totals)) + const.ADOPT_EVIDENCE
        needed = first if self._best is None else totals[self._best] + const.SWITCH_EVIDENCE
        if totals.max() > needed:
            self._best, self.by_stance = (int(totals.argmax()), np.ones_like(self.by_stance))
        elif self._best is not None and totals[self._best] < 0:  # it was luck after all
            self._best, self.by_stance = None, np.zeros_like(self.by_stance)
        if self._best is not None:
            threshold = const.ACTION_EVIDENCE * np.where(self.by_stance, 1, 2)
            depends = self._evidence[self._best] > threshold
            self.by_stance = depends | (self._times_astride[self._best] < const.ACTION_TRIAL)


def _shrunk_mean(values: Floats, among: Mask, prior: Floats) -> Floats:
    return np.asarray(
        (values @ among + const.CENTRE_SAMPLES * prior) / (among.sum(axis=0) + const.CENTRE_SAMPLES)
    )
