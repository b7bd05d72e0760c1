"""Actions that can be taken only from some poses, and that pass over forbidden ground."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.sweeps import ENDED


class Prospects(NamedTuple):
    """A leap is worth the weighted sum of its ends' values. Weights hold its risk and its cost."""

    starts: Ints  # which of the poses asked about it can be taken from
    ends: Floats  # [start, particle] -> pose
    weights: Floats  # [start, particle]; 0 unless the end is on allowed ground


class Leap(Protocol):
    @property
    def attempts(self) -> int:
        """How many have been learned from."""

    def prospects(self, poses: Floats) -> Prospects: ...


class GridLeaps:
    """What leaps offer each state of a grid, as things stood when this was made."""

    def __init__(self, grid: Grid, leaps: Sequence[Leap]) -> None:
        self.attempts = sum(leap.attempts for leap in leaps)
        shape = (grid.headings, *grid.terrain.shape)
        cell = np.array([grid.cell, grid.cell, math.tau / grid.headings])
        corner = np.array([*grid.origin, -cell[2] / 2])
        states = np.argwhere(np.broadcast_to(grid.terrain != ENDED, shape))
        poses = corner + (states[:, ::-1] + 0.5) * cell
        self._offers = []
        for leap in leaps:
            starts, ends, weights = leap.prospects(poses)
            col, row, heading = np.moveaxis(np.floor((ends - corner) / cell).astype(int), -1, 0)
            landings = heading % shape[0], row.clip(0, shape[1] - 1), col.clip(0, shape[2] - 1)
            self._offers.append((tuple(states[starts].T), landings, weights))

    def back_up(self, values: Floats, best: Floats) -> None:
        """Set `best` to what the best leap from each state is worth."""
        best[:] = 0
        for starts, landings, weights in self._offers:
            best[starts] = np.maximum(best[starts], (values[landings] * weights).sum(axis=1))
