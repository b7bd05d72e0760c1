"""Measures how distinct each pair of regions is, and joins those that are one surface."""

import numpy as np
from numpy.typing import NDArray

from surefoot.vision.terrain.appearance import SLIGHT, Field, Labels, blur, shrink
from surefoot.vision.terrain.regions import membership, on_a_border, renumber

Table = NDArray[np.float64]

_BLOCK = 6  # cells along the side of the blocks whose means give a region's variation
_RIM_WEIGHT = 0.1  # a cell on a border shows some of both sides
_SIDE_DEPTH = 2.0  # cells; how far from a border its two sides are sampled
_MINGLING_RANGE = 5.0  # cells
_SHORT_BORDER = 15  # cells; a border this long counts half
_SHARP = 0.7  # share of the whole difference that a true border shows as a step

# Fitted by logistic regression on pairs of regions known to be one surface or two.
_DISTINCT = 2.1  # standard deviations between two surfaces that meet along a clean border
_INTERWOVEN, _ENCLOSED, _FADING = 2.2, 1.6, 1.8  # weights of the three penalties, in log units
_LENIENCY = 2.0  # how much more distinct a rare region may be and still join another
_SMALL, _SMALL_LENIENCY = 0.05, 1.4  # likewise under this share: a small sample strays further


class RegionSums:
    """Statistics of each region, kept as sums so that joining two regions is only an addition."""

    def __init__(self, features: Field, labels: Labels) -> None:
        masks = membership(labels)
        weight = np.where(on_a_border(labels), _RIM_WEIGHT, 1).astype(np.float32)[..., None]
        weighted = np.dstack([features * weight, weight])
        spread_out = np.array(
            [blur(shrink(mask, 2), _MINGLING_RANGE / 2).ravel() for mask in masks]
        )

        self._area = masks.sum(axis=(1, 2), dtype=np.float64)
        self._blocks = _block_sums(weighted, labels)
        self._overlap = 4 * np.einsum("in,jn->ij", spread_out, spread_out).astype(np.float64)
        self._steps = _border_steps(weighted, labels)

    def join(self, kept: int, absorbed: int) -> None:
        """Add one region to an earlier one. Later regions move down by one."""

        def folded(table: Table) -> Table:
            table[kept] += table[absorbed]
            return np.delete(table, absorbed, axis=0)

        self._area, self._blocks = folded(self._area), folded(self._blocks)
        self._overlap = folded(folded(self._overlap).T).T
        self._steps = folded(folded(self._steps).swapaxes(0, 1)).swapaxes(0, 1)

    def distinctness(self) -> Table:
        """Return how distinct each pair of regions is: over 1 means two surfaces.

        It is the Mahalanobis distance between their means, reduced by any signs that they are one
        patterned or shaded surface. The table is symmetric, and infinite on the diagonal.
        """
        first, second = np.triu_indices(len(self._area), 1)
        sums, weights = self._blocks[..., :-1], self._blocks[..., -1:]
        mean = sums.sum(axis=1) / weights.sum(axis=1)
        deviations = (sums - weights * mean[:, None]) / np.sqrt(weights + 1e-6)
        scatter, weight = deviations.swapaxes(1, 2) @ deviations, weights.sum(axis=1)[..., None]
        variation = (scatter[first] + scatter[second]) / (weight[first] + weight[second])
        gap = mean[first] - mean[second]
        direction = np.linalg.solve(variation + np.diag(SLIGHT**2), gap[..., None])[..., 0]
        squared_distance = (direction * gap).sum(axis=1) + 1e-12

        # Bricks and mortar differ, but wherever one is, the other is near.
        overlap, own = self._overlap[first, second], self._overlap.diagonal()
        interwoven = overlap / np.sqrt(own[first] * own[second]).clip(1e-12)
        enclosed = overlap / np.minimum(self._area[first], self._area[second])

        # A stain or a shadow differs from its surroundings, but little of that is at its edge.
        steps, length = self._steps[first, second, :-1], self._steps[first, second, -1]
        sharpness = (direction * steps).sum(axis=1) / np.maximum(length, 1) / squared_distance
        fading = np.clip(_SHARP - sharpness, 0, _SHARP) * length / (length + _SHORT_BORDER)

        penalty = _INTERWOVEN * interwoven + _ENCLOSED * enclosed + _FADING * fading
        table = np.full(self._overlap.shape, np.inf)
        table[first, second] = np.sqrt(squared_distance) * np.exp(-penalty) / _DISTINCT
        return np.asarray(np.minimum(table, table.T), np.float64)


def _block_sums(values: Field, labels: Labels) -> Table:
    """Return `[region, block, channel]`, the sums over each region's cells in each block."""
    row, column = np.indices(labels.shape) // _BLOCK
    block = row * (column.max() + 1) + column
    shape = (labels.max() + 1, block.max() + 1)
    bins = (labels * shape[1] + block).ravel()
    channels = values.reshape(labels.size, -1).T
    sums = [np.bincount(bins, channel, shape[0] * shape[1]) for channel in channels]
    return np.stack(sums, axis=-1, dtype=np.float64).reshape(*shape, -1)


def _border_steps(weighted: Field, labels: Labels) -> Table:
    """Return `[a, b]`: side a less side b, summed along their border, and lastly its length."""
    count = labels.max() + 1
    side = np.empty_like(weighted)
    for label in range(count):
        inside = (labels == label)[..., None]
        np.copyto(side, blur(weighted * inside, _SIDE_DEPTH), where=inside)
    side /= side[..., -1:].copy()
    steps = np.zeros((count, count, side.shape[-1]))
    for here, there in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        border = labels[here] != labels[there]
        step = side[here][border] - side[there][border]
        for sign, (a, b) in ((1, (here, there)), (-1, (there, here))):
            step[:, -1] = sign
            np.add.at(steps, (labels[a][border], labels[b][border]), sign * step)
    return steps


def join(features: Field, labels: Labels, rare_share: float = 0) -> Labels:
    """Join the least distinct pair of regions until all that remain are distinct.

    A region under `rare_share` of the area joins more readily, since it would otherwise be given
    later to a neighbour that it may not resemble at all.
    """
    sums = RegionSums(features, labels)
    shares = np.bincount(labels.ravel()) / labels.size
    group = np.arange(len(shares))
    while group.max() > 0:
        table = sums.distinctness()
        if table.min() > 1:
            share = np.bincount(group, shares)
            leniency = np.select(
                [share < rare_share, share < _SMALL], [_LENIENCY, _SMALL_LENIENCY], 1
            )
            table /= np.maximum.outer(leniency, leniency)
        if table.min() > 1:
            break
        kept, absorbed = sorted(divmod(int(table.argmin()), len(table)))
        sums.join(kept, absorbed)
        group[group == absorbed] = kept
        group[group > absorbed] -= 1
    return renumber(group[labels])
