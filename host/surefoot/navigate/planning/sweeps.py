"""In-place value iteration over a padded float32 array."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.navigate.planning.lanes import WIDTH
from surefoot.navigate.planning.schedule import Block, Schedule
from surefoot.navigate.planning.stencils import Stencils

ENDED = -1  # the terrain index of a cell in which the episode is over
DIRECTIONS = 72  # in which the way to forbidden ground is measured from each cell
FLOAT32_STEP = 2.0**-22  # relative changes this small are rounding

Layout = tuple[int, int, int]  # the first state's index, and the steps between headings and rows


class Entries(NamedTuple):
    """Stencil entries as offsets into flat arrays, with their directions and lengths in cells."""

    starts: Ints
    rewards: Floats
    weights: Floats
    offsets: Ints
    direction_offsets: Ints
    lengths: Floats


class StateSpace(ABC):
    """The states to plan over, which know how their stencils apply."""

    goal: Mask  # [row, col], or [heading, row, col]
    live: Mask  # likewise: where the robot drives on

    @abstractmethod
    def work(self, sizes: Ints) -> int:
        """Return the vector operations in a sweep, given the entries by `[terrain, action]`."""

    @abstractmethod
    def back_up(
        self, flat: Floats, layout: Layout, entries: Entries, block: Block, clockwise: bool
    ) -> float:
        """Back up a block of states in place, and return the largest change."""


class ValueTable:
    """A value function by `[heading, row, col]`, which sweeps improve in place from `start`."""

    def __init__(
        self, space: StateSpace, stencils: Stencils, start: Floats | float, goal: float, out: float
    ) -> None:
        self._space = space
        rows, cols = space.goal.shape[-2:]
        headings = stencils.rewards.shape[2]
        heading, down, across = stencils.targets.T
        down, across = down.clip(-rows, rows), across.clip(-cols, cols)  # as far off as matters

        # Neighbouring rows share one margin, and so do neighbouring headings.
        row_margin, col_margin = (int(np.abs(axis).max(initial=0)) for axis in (down, across))
        col_margin = max(col_margin, WIDTH)  # so that a tile never spills into another's row
        self._stride = cols + col_margin
        self._plane = (rows + row_margin) * self._stride
        self._origin = row_margin * self._stride + col_margin
        self._flat = np.full(self._origin + headings * self._plane + WIDTH, out, np.float32)
        planes = self._flat[self._origin : -WIDTH].reshape(headings, -1, self._stride)
        self.values = planes[:, :rows, :cols]
        np.copyto(self.values, start, where=space.live)
        np.copyto(self.values, goal, where=space.goal)

        direction = np.rint(np.arctan2(down, across) / math.tau * DIRECTIONS).astype(int)
        self._entries = Entries(
            stencils.starts,
            stencils.rewards,
            stencils.weights,
            heading * self._plane + down * self._stride + across,
            direction % DIRECTIONS * rows * cols,
            np.hypot(down, across).astype(np.float32),
        )
        owner = np.repeat(np.arange(stencils.rewards.size) % headings, np.diff(stencils.starts))
        moves_up = np.array(
            [np.bincount(owner, axis * stencils.weights, headings) > 0 for axis in (down, across)]
        )
        sizes = np.diff(stencils.starts[::headings]).reshape(stencils.rewards.shape[:2])
        self.work = space.work(sizes)
        # Visiting a move's end before its start carries values a long way in one sweep. Every
        # fourth sweep runs the other way, for actions that go against the rest.
        self._usual, self._contrary = (
            Schedule(falling, np.array([owner, heading]), rows, row_margin, self.work)
            for falling in (moves_up, ~moves_up)
        )
        self._noise = FLOAT32_STEP * max(abs(goal), abs(out))
        self.sweeps = 0

    def sweep(self) -> float:
        """Back up every state once, and return the largest change."""
        self.sweeps += 1
        return (self._usual if self.sweeps % 4 else self._contrary).run(self._back_up)

    def converge(self, tolerance: float, most_sweeps: float) -> None:
        """Sweep until the change still to come is under `tolerance`, or sweeps run out."""
        changes = [math.inf] * 4
        while self.sweeps < most_sweeps:
            changes.append(change := self.sweep())
            # The rate is taken over a whole cycle of sweep orders.
            rate = (change / changes[-5]) ** 0.25
            if (
                change <= self._noise
                or max(change, change * rate / max(1 - rate, 1e-9)) < tolerance
            ):
                return

    def _back_up(self, block: Block) -> float:
        layout, clockwise = (self._origin, self._plane, self._stride), self.sweeps % 2 == 0
        return self._space.back_up(self._flat, layout, self._entries, block, clockwise)
