"""What is known of a pose before it is driven from: its terrain, its stance and its layers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Floats, Ints
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course

TERRAIN, STANCE, FIRST_LAYER = range(3)  # the columns of a pose's features
CORNERS = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
STANCES = 2 ** len(CORNERS)  # for each terrain
ASTRIDE = 1  # what `astride` gives on several terrains


class Features:
    """Sorts poses into classes, by each feature. `sizes` are the numbers of classes.

    A stance is the lowest-numbered terrain under the robot's corners, and which of them are on
    another. A robot with one wheel on ice may drive as it does on neither terrain.
    """

    def __init__(self, course: Course) -> None:
        self.course, self.radius = course, math.hypot(*course.footprint) / 2
        self.names = ["terrain", "stance", *(f"layer {name}" for name in course.layers)]
        length, width = np.multiply(course.footprint, const.WHEELS_WITHIN / 2)
        self._corners = length * CORNERS.real + 1j * width * CORNERS.imag
        self._edges = [_class_edges(layer[course.allowed]) for layer in course.layers.values()]
        terrains = len(course.labels)
        self.sizes = [terrains, terrains * STANCES, *(len(edges) + 2 for edges in self._edges)]
        self.has_stances = terrains > 1 and self.radius > course.resolution

    def at(self, poses: Floats) -> Ints:
        """Return the classes, by `[pose, feature]`."""
        under = self._cells(poses[:, 0] + 1j * poses[:, 1])
        layers = [
            np.where(np.isfinite(layer[under]), 1 + np.searchsorted(edges, layer[under]), 0)
            for layer, edges in zip(self.course.layers.values(), self._edges, strict=True)
        ]
        return np.column_stack([self._terrains(under), self.stances(poses), *layers])

    def stances(self, poses: Floats) -> Ints:
        corners = poses[:, :1] + 1j * poses[:, 1:2] + self._corners * np.exp(1j * poses[:, 2:])
        terrains = self._terrains(self._cells(corners))
        lowest = terrains.min(axis=1)
        return np.asarray(lowest * STANCES + (terrains > lowest[:, None]) @ 2 ** np.arange(4))

    def of_terrain(self, terrain: int) -> Ints:
        """Return the features of a terrain as such: under the whole robot, and with no layers."""
        return np.array([terrain, terrain * STANCES, *[0] * len(self._edges)])

    def _cells(self, places: NDArray[Any]) -> tuple[Ints, Ints]:
        cells = (places - complex(*self.course.origin)) / self.course.resolution
        rows, cols = self.course.terrain.shape
        return cells.imag.astype(int).clip(0, rows - 1), cells.real.astype(int).clip(0, cols - 1)

    def _terrains(self, cells: tuple[Ints, Ints]) -> Ints:
        labels = self.course.labels
        return np.searchsorted(labels, self.course.terrain[cells]).clip(max=len(labels) - 1)


def astride(features: Ints) -> Ints:
    """Return 1 for each pose at which the robot stands on several terrains, and else 0."""
    return np.asarray(features[:, STANCE] % STANCES > 0, int)


def _class_edges(values: NDArray[Any]) -> Floats:
    """Return the limits between a layer's classes: its own, or even ranges of a measurement."""
    values = values[np.isfinite(values)]
    if values.dtype.kind != "f" and len(classes := np.unique(values)) <= const.MOST_CLASSES:
        return np.asarray(classes[:-1] + 0.5)
    if values.size == 0:
        return np.empty(0)
    least, most = np.quantile(values[:: values.size // 100_000 + 1], (0.001, 0.999))
    return np.linspace(least, most, const.LAYER_RANGES + 1)[1:-1]
