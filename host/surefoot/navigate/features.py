"""What is known of a place before it is driven on: its terrain, its borders and its layers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Floats, Ints
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course
from surefoot.navigate.masks import depth_in

TERRAIN, BORDER, FIRST_LAYER = range(3)  # the columns of a place's features
ON_BORDER = 1  # what `on_border` gives there


class Features:
    """Sorts places into classes, by each feature. `sizes` are the numbers of classes.

    A border is ground on which the footprint may be astride two terrains. Its classes are rings
    within each terrain, of which the last is clear of every other terrain.
    """

    def __init__(self, course: Course) -> None:
        self.course = course
        self.names = ["terrain", "borders", *(f"layer {name}" for name in course.layers)]
        self._rings = _rings(course)
        self._edges = [_class_edges(layer[course.allowed]) for layer in course.layers.values()]
        self.ring_count = const.BORDER_RINGS + 1
        terrains = len(course.labels)
        self.sizes = [terrains, terrains * self.ring_count, *(len(e) + 2 for e in self._edges)]
        self.has_borders = self._rings is not None

    def at(self, places: Floats) -> Ints:
        """Return `[place, feature]` for rows that begin with x and y."""
        course = self.course
        cells = np.floor((places[:, 1::-1] - course.origin[::-1]) / course.resolution).astype(int)
        under = tuple(cells.clip(0, np.subtract(course.terrain.shape, 1)).T)
        terrains = np.searchsorted(course.labels, course.terrain[under]).clip(max=self.sizes[0] - 1)
        rings = const.BORDER_RINGS if self._rings is None else self._rings[under]
        layers = [
            np.where(np.isfinite(layer[under]), 1 + np.searchsorted(edges, layer[under]), 0)
            for layer, edges in zip(course.layers.values(), self._edges, strict=True)
        ]
        return np.column_stack([terrains, terrains * self.ring_count + rings, *layers])

    def of_terrain(self, terrain: int) -> Ints:
        """Return the features of a terrain as such: clear of borders, and with no layers."""
        return np.array([terrain, (terrain + 1) * self.ring_count - 1, *[0] * len(self._edges)])

    def on_border(self, features: Ints) -> Ints:
        return np.asarray(features[..., BORDER] % self.ring_count < const.BORDER_RINGS, int)


def _rings(course: Course) -> NDArray[np.uint8] | None:
    reach, terrain = math.hypot(*course.footprint) / 2 / course.resolution, course.terrain
    inner = np.ones(terrain.shape, bool)
    inner[1:] = terrain[1:] == terrain[:-1]
    inner[:, 1:] &= terrain[:, 1:] == terrain[:, :-1]
    if reach < 1 or inner.all():
        return None
    return (depth_in(inner).clip(max=reach) * (const.BORDER_RINGS / reach) + 1e-3).astype(np.uint8)


def _class_edges(values: NDArray[Any]) -> Floats:
    """Return the limits between a layer's classes: its own, or even ranges of a measurement."""
    values = values[np.isfinite(values)]
    if values.dtype.kind != "f" and len(classes := np.unique(values)) <= const.MOST_CLASSES:
        return np.asarray(classes[:-1] + 0.5)
    if values.size == 0:
        return np.empty(0)
    least, most = np.quantile(values[:: values.size // 100_000 + 1], (0.001, 0.999))
    return np.linspace(least, most, const.LAYER_RANGES + 1)[1:-1]
