"""Macro-actions: long moves that start only from some poses, and may cross forbidden ground."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.navigate.planning.grid import Grid


class MacroPrediction(NamedTuple):
    """Where a macro may end. Its action value is the weighted sum of its ends' values."""

    starts: Ints  # indices of the given poses from which it can be taken
    ends: Floats  # [start, particle] -> pose
    weights: Floats  # [start, particle]; includes risk and cost, and is 0 off allowed ground


class MacroAction(Protocol):
    @property
    def attempts(self) -> int:
        """The number of attempts that it has learned from."""

    def predict(self, poses: Floats) -> MacroPrediction: ...


class GridMacros:
    """A snapshot of the macros' predictions from every state of a grid."""

    def __init__(self, grid: Grid, macros: Sequence[MacroAction]) -> None:
        self.attempts = sum(macro.attempts for macro in macros)
        states = np.argwhere(grid.live)
        poses = grid.poses_of(states)
        self._predictions = [
            (tuple(states[starts].T), grid.states_of(ends), weights)
            for starts, ends, weights in (macro.predict(poses) for macro in macros)
        ]

    def back_up(self, values: Floats, best: Floats) -> None:
        """Fill `best` with the action value of the best macro from each state."""
        np.minimum(best, 0, out=best)  # states that have ended are marked as negative
        for starts, landings, weights in self._predictions:
            best[starts] = np.maximum(best[starts], (values[landings] * weights).sum(axis=1))
