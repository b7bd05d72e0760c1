"""In-place value iteration over a padded float32 array, 16 cells of a row at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.navigate.planning.lanes import (
    WIDTH,
    fill,
    load,
    multiply_add,
    store,
    where_equal,
    where_greater,
)
from surefoot.navigate.planning.stencils import Stencils

ENDED = -1  # the terrain index of a cell in which the episode is over
FLOAT32_STEP = 2.0**-22  # relative changes this small are rounding


class Board:
    """Cells to plan over: a terrain index from 0 where the robot drives on, and `ENDED` elsewhere.

    `free_runs[direction, row, col]`, if given, is how many cells a move can go before it meets
    forbidden ground. A longer move is then worth 0, wherever it would land.
    """

    def __init__(self, terrain: Ints, goal: Mask, free_runs: Floats | None = None) -> None:
        self.terrain = np.ascontiguousarray(terrain, np.int32)
        self.goal = goal
        self.lane_terrain = np.pad(
            terrain.astype(np.float32), ((0, 0), (0, WIDTH)), constant_values=ENDED
        )
        self.row_starts, self.tile_cols = _lay_tiles(self.terrain)
        self.directions = 0 if free_runs is None else len(free_runs)
        self.free_runs = (
            None if free_runs is None else np.pad(free_runs.ravel(), (0, WIDTH)).astype(np.float32)
        )


class _Entries(NamedTuple):
    """Stencil entries as offsets into flat arrays."""

    starts: Ints
    rewards: Floats
    weights: Floats
    offsets: Ints
    run_offsets: Ints
    lengths: Floats


class ValueTable:
    """Values by `[heading, row, col]`, starting from `start`, which `converge` then improves."""

    def __init__(
        self, board: Board, stencils: Stencils, start: Floats | float, goal: float, out: float
    ) -> None:
        self._board = board
        rows, cols = board.terrain.shape
        headings = stencils.rewards.shape[2]
        heading, down, across = stencils.targets.T
        down, across = down.clip(-rows, rows), across.clip(-cols, cols)  # as far off as matters

        # Neighbouring rows share one margin, and so do neighbouring headings.
        row_margin, col_margin = (int(np.abs(axis).max(initial=0)) for axis in (down, across))
        self._stride = cols + col_margin
        self._plane = (rows + row_margin) * self._stride
        self._origin = row_margin * self._stride + col_margin
        self._flat = np.full(self._origin + headings * self._plane + WIDTH, out, np.float32)
        planes = self._flat[self._origin : -WIDTH].reshape(headings, -1, self._stride)
        self.values: Floats = planes[:, :rows, :cols]
        np.copyto(self.values, start, where=board.terrain != ENDED)
        self.values[:, board.goal] = goal

        direction = np.rint(np.arctan2(down, across) / math.tau * board.directions).astype(int)
        self._entries = _Entries(
            stencils.starts,
            stencils.rewards,
            stencils.weights,
            heading * self._plane + down * self._stride + across,
            direction % max(board.directions, 1) * rows * cols,
            np.hypot(down, across).astype(np.float32),
        )
        owner = np.repeat(np.arange(stencils.rewards.size) % headings, np.diff(stencils.starts))
        self._drift = np.array(
            [np.bincount(owner, axis * stencils.weights, headings) > 0 for axis in (down, across)]
        )
        self._noise = FLOAT32_STEP * max(abs(goal), abs(out))
        self.sweeps = 0

    def sweep(self) -> float:
        """Back up every state once, and return the largest change."""
        board = self._board
        # Visiting a move's end before its start carries values a long way in one sweep. Every
        # fourth sweep runs the other way, for actions that go against the rest.
        backwards = self._drift ^ (self.sweeps % 4 == 3)
        self.sweeps += 1
        return _sweep(
            self._flat,
            (self._origin, self._plane, self._stride),
            board.lane_terrain,
            board.row_starts,
            board.tile_cols,
            board.free_runs,
            self._entries,
            backwards,
            self.sweeps % 2 == 0,
        )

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


@compiled
def _lay_tiles(terrain: Ints) -> tuple[Ints, Ints]:
    """Cover each row with tiles. A tile serves the cells in it that share its first's terrain."""
    rows, cols = terrain.shape
    row_starts, tile_cols = np.zeros(rows + 1, np.int64), np.empty(rows * cols, np.int32)
    covered_until = np.empty(terrain.max() + 1, np.int64)
    count = 0
    for row in range(rows):
        covered_until[:] = 0
        for col in range(cols):
            kind = terrain[row, col]
            if kind != ENDED and col >= covered_until[kind]:
                covered_until[kind] = col + WIDTH
                tile_cols[count] = col
                count += 1
        row_starts[row + 1] = count
    return row_starts, tile_cols[:count].copy()


@compiled
def _sweep(
    flat: Floats,
    layout: tuple[int, int, int],
    terrain: Floats,
    row_starts: Ints,
    tile_cols: Ints,
    free_runs: Floats | None,
    entries: _Entries,
    backwards: Mask,
    clockwise: bool,
) -> float:
    origin, plane, stride = layout
    starts, rewards, weights, offsets, run_offsets, lengths = entries
    rows, cols = terrain.shape[0], terrain.shape[1] - WIDTH
    _, actions, headings = rewards.shape
    zero, one, minus_one = fill(0.0), fill(1.0), fill(-1.0)
    rise = fall = zero

    def add_entry(total: Any, entry: int, here: int, cell: int) -> Any:
        index = np.uint64(entry)  # spares numba its test for a negative index
        landing = load(flat, here + offsets[index])
        if free_runs is not None:
            room = load(free_runs, cell + run_offsets[index])
            landing = where_greater(room, fill(lengths[index]), landing, zero)
        return multiply_add(fill(weights[index]), landing, total)

    for heading_count in range(headings):
        heading = headings - 1 - heading_count if clockwise else heading_count
        for row_count in range(rows):
            row = rows - 1 - row_count if backwards[0, heading] else row_count
            first, last = row_starts[row], row_starts[row + 1] - 1
            for count in range(last - first + 1):
                col = tile_cols[last - count if backwards[1, heading] else first + count]
                kind = terrain[row, col]
                here, cell = origin + row * stride + col, row * cols + col
                best = fill(-np.inf)
                for action in range(actions):
                    stencil = (int(kind) * actions + action) * headings + heading
                    entry, end = starts[stencil], starts[stencil + 1]
                    # Two sums, since each addition must wait for the one before it.
                    even, odd = fill(rewards[int(kind), action, heading]), zero
                    while entry + 1 < end:
                        even = add_entry(even, entry, here, cell)
                        odd = add_entry(odd, entry + 1, here, cell)
                        entry += 2
                    if entry < end:
                        even = add_entry(even, entry, here, cell)
                    total = multiply_add(one, even, odd)
                    best = where_greater(total, best, total, best)

                old = load(flat, here + heading * plane)
                new = where_equal(load(terrain, cell + row * WIDTH), fill(kind), best, old)
                store(flat, here + heading * plane, new)
                change = multiply_add(minus_one, old, new)
                rise = where_greater(change, rise, change, rise)
                fall = where_greater(fall, change, change, fall)

    extremes = np.empty(2 * WIDTH, np.float32)
    store(extremes, 0, rise)
    store(extremes, WIDTH, fall)
    return float(np.abs(extremes).max())
