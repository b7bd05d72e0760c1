"""Padé: the signs of partial derivatives, estimated at each sample by tube regression."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from surefoot.arrays import Floats, Ints

NEIGHBOURS = 30
TUBE_STRETCH = 5.0  # a tube's length over its width; an endless one would blur regions together
FARTHEST_WEIGHT = 0.001
STEADY_SLOPE = 0.1  # with both variables measured as shares of their ranges
SIGNIFICANCE = 3.0  # standard errors


class Slopes(NamedTuple):
    slope: Floats
    leverage: Floats  # the slope's standard error for each unit of noise
    scatter: Floats  # root mean square distance of the tube's samples from its line


def tube_slopes(
    inputs: Floats,
    output: Floats,
    along: int,
    neighbours: int = NEIGHBOURS,
    groups: Ints | None = None,
) -> Slopes:
    """Fit a weighted line through each row's neighbours in a tube along one column of `inputs`.

    Rows in different `groups` are never neighbours.
    """
    groups = np.zeros(len(inputs), int) if groups is None else groups
    spans = np.ptp(inputs, axis=0)
    points = np.column_stack([inputs / np.where(spans > 0, spans, 1), groups * len(spans)])
    points[:, along] /= TUBE_STRETCH
    _, tubes = KDTree(points).query(points, range(1, min(neighbours, len(points)) + 1))
    inside = groups[tubes] == groups[:, None]
    offsets = inside * (inputs[tubes, along] - inputs[:, along, None])
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    weights = inside * FARTHEST_WEIGHT ** np.square(offsets / np.where(reach > 0, reach, 1))
    weights /= weights.sum(axis=1, keepdims=True)

    def centred(values: Floats) -> Floats:
        return values - (weights * values).sum(axis=1, keepdims=True)

    offsets, values = centred(offsets), centred(output[tubes])
    spread = (weights * offsets**2).sum(axis=1, keepdims=True)
    shares = weights * offsets / np.where(spread > 0, spread, np.inf)
    slope = (shares * values).sum(axis=1)
    scatter = np.sqrt((weights * (values - slope[:, None] * offsets) ** 2).sum(axis=1))
    return Slopes(slope, np.linalg.norm(shares, axis=1), scatter)


def signs_of(slopes: Slopes, slight: float) -> Ints:
    """Return -1, 0 or 1 for each slope. One that is `slight` or lost in the noise is steady."""
    noise = np.median(slopes.scatter)
    least = np.maximum(slight, SIGNIFICANCE * noise * slopes.leverage)
    return np.where(np.abs(slopes.slope) > least + 1e-9, np.sign(slopes.slope), 0).astype(int)


def partial_signs(inputs: Floats, output: Floats, along: int, steady: float = STEADY_SLOPE) -> Ints:
    """Return the sign of the output's derivative by one column of `inputs`, at each row."""
    span = np.ptp(inputs[:, along]) or np.inf
    return signs_of(tube_slopes(inputs, output, along), steady * float(np.ptp(output) / span))
