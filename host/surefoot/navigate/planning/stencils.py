"""Outcomes as stencils: for each heading, cell offsets and weights that are valid at every cell."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.compiled import compiled

_FIELD = 1 << 21  # range of each of the three offsets packed into one key
_HALF = _FIELD // 2


class Stencil(NamedTuple):
    """One action on one terrain. Heading `k` owns the entries `starts[k]:starts[k + 1]`."""

    starts: Ints
    targets: Ints  # [entry] -> (heading, row offset, col offset)
    weights: Floats


class Stencils(NamedTuple):
    """Every stencil of a problem. An action value is a reward plus its entries' weighted values.

    Discounting is folded into the weights, and `starts` indexes `rewards` flattened.
    """

    rewards: Floats  # [terrain, action, heading]
    starts: Ints
    targets: Ints
    weights: Floats


def empty_stencil(headings: int) -> Stencil:
    return Stencil(np.zeros(headings + 1, np.int64), np.zeros((0, 3), np.int64), np.zeros(0))


def stack(stencils: Sequence[Stencil], rewards: Floats, discount: float) -> Stencils:
    """Join stencils listed by terrain, then action."""
    sizes = np.diff([stencil.starts for stencil in stencils])
    return Stencils(
        rewards.astype(np.float32, order="C"),
        np.concatenate([[0], sizes.cumsum()]),
        np.concatenate([stencil.targets for stencil in stencils]),
        (np.concatenate([stencil.weights for stencil in stencils]) * discount).astype(np.float32),
    )


def nearest_stencil(outcomes: Floats, cell: float, headings: int) -> Stencil:
    """Round equally likely outcomes, applied from a cell's centre, to the nearest state."""
    outcomes = np.ascontiguousarray(outcomes, np.float64)
    weights = np.full(len(outcomes), 1 / len(outcomes))
    return Stencil(*_build(outcomes, weights, np.zeros((3, 2)), cell, headings, headings, 0.0))


def unbiased_stencil(
    outcomes: Floats, weights: Floats, pull: Floats, cell: float, headings: int, lightest: float
) -> Stencil:
    """Share each outcome among the eight states around it, so that the mean move is kept.

    `pull[axis]`, times the heading's cosine and sine, is added to each outcome. Entries under the
    weight `lightest` are thinned to fewer of that weight, which bounds the size.
    """
    assert np.isfinite(outcomes.sum() + pull.sum()), "offsets are not checked later"
    if pull.any() or headings % 4:
        return Stencil(*_build(outcomes, weights, pull, cell, headings, headings, lightest))
    # Three quarters of the headings are then the first quarter, turned by right angles.
    quarter = headings // 4
    starts, targets, kept = _build(outcomes, weights, pull, cell, headings, quarter, lightest)
    turned = [targets]
    for _ in range(3):
        heading, row, col = turned[-1].T
        turned.append(np.column_stack([(heading + quarter) % headings, col, -row]))
    starts = np.append(0, np.tile(np.diff(starts), 4).cumsum())
    return Stencil(starts, np.concatenate(turned), np.tile(kept, 4))


@compiled
def _build(
    outcomes: Floats,
    weights: Floats,
    pull: Floats,
    cell: float,
    headings: int,
    first_headings: int,
    lightest: float,
) -> tuple[Ints, Ints, Floats]:
    """Return a stencil's first headings. With a `lightest` of 0, outcomes are rounded."""
    shared = lightest > 0
    corners = 8 if shared else 1
    slots = 64
    while slots < 2 * corners * len(outcomes):
        slots *= 2
    keys, masses = np.full(slots, -1, np.int64), np.zeros(slots)
    used = np.empty(slots, np.int64)
    most = corners * len(outcomes) if lightest == 0 else int(1 / lightest) + 2
    starts = np.zeros(first_headings + 1, np.int64)
    targets, kept = np.empty((first_headings * most, 3), np.int64), np.empty(first_headings * most)
    size = 0
    for heading in range(first_headings):
        cos, sin = math.cos(math.tau * heading / headings), math.sin(math.tau * heading / headings)
        count, pulled = 0, pull[:, 0] * cos + pull[:, 1] * sin
        for index in range(len(outcomes)):
            ahead, left = outcomes[index, 0] + pulled[0], outcomes[index, 1] + pulled[1]
            turn = outcomes[index, 2] + pulled[2]
            k, k_share = _split(heading + turn % math.tau * headings / math.tau, shared)
            row, row_share = _split((sin * ahead + cos * left) / cell, shared)
            col, col_share = _split((cos * ahead - sin * left) / cell, shared)
            k, next_k = k % headings, (k + 1) % headings
            for corner in range(corners):
                up_k, up_row, up_col = corner >> 2, corner >> 1 & 1, corner & 1
                key = (next_k if up_k else k) * _FIELD + row + up_row + _HALF
                key = key * _FIELD + col + up_col + _HALF
                slot = (key * 0x1E3779B97F4A7C15 >> 40) & (slots - 1)
                while keys[slot] != key and keys[slot] != -1:
                    slot = (slot + 1) & (slots - 1)
                if keys[slot] == -1:
                    keys[slot], used[count] = key, slot
                    count += 1
                masses[slot] += (
                    weights[index]
                    * (k_share if up_k else 1 - k_share)
                    * (row_share if up_row else 1 - row_share)
                    * (col_share if up_col else 1 - col_share)
                )

        # Systematic resampling in order of place, so a thinned entry stands for its neighbours.
        carried, total = lightest / 2, 0.0
        for slot in used[:count][np.argsort(keys[used[:count]])]:
            key, mass = keys[slot], masses[slot]
            keys[slot], masses[slot] = -1, 0.0
            if mass < lightest:
                carried += mass
                if carried < lightest:
                    continue
                carried, mass = carried - lightest, lightest
            targets[size, 0] = key // _FIELD // _FIELD
            targets[size, 1] = key // _FIELD % _FIELD - _HALF
            targets[size, 2] = key % _FIELD - _HALF
            kept[size] = mass
            total += mass
            size += 1
        for entry in range(starts[heading], size):
            kept[entry] /= total
        starts[heading + 1] = size
    return starts, targets[:size].copy(), kept[:size].copy()


@compiled
def _split(position: float, shared: bool) -> tuple[int, float]:
    """Return a whole index, and the share of the position that belongs to the next one up."""
    position = min(max(position, 2.0 - _HALF), _HALF - 2.0)
    if not shared:
        return math.floor(position + 0.5), 0.0
    return math.floor(position), position - math.floor(position)
