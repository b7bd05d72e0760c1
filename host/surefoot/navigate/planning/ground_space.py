"""States whose cells each have a mixture of grounds, swept 16 cells of a row at a time."""

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.lanes import (
    WIDTH,
    fill,
    larger,
    load,
    multiply_add,
    store,
    where_greater,
)
from surefoot.navigate.planning.schedule import Block
from surefoot.navigate.planning.sweeps import Entries, Layout, StateSpace


class GroundSpace(StateSpace):
    """A grid's states. An action's value is its value on each ground, times that one's weight.

    A move that would meet forbidden ground has the value 0, wherever it would land. No live
    state's value falls under its `floor`, by which other kinds of action take part.
    """

    def __init__(self, grid: Grid, mixtures: Ints) -> None:
        """`mixtures[heading, row, col]` numbers the states that have the same weights."""
        self.live, self.goal = grid.live, grid.arrived
        self._free_runs = np.pad(grid.free_runs.ravel(), (0, WIDTH)).astype(np.float32)
        spare = ((0, 0), (0, 0), (0, -self.live.shape[2] % WIDTH))
        # A floor of -1 marks a state that has ended, or lies beyond its row.
        self._floors = np.pad(self.live.astype(np.float32), spare) - 1
        self.floor = self._floors[..., : self.live.shape[2]]
        # Most tiles are the same at every heading, and their weights are stored once.
        tiles = np.pad(np.where(self.live, mixtures, -1), spare, constant_values=-1).reshape(
            -1, WIDTH
        )
        keys = np.ascontiguousarray(tiles).view(f"V{tiles.itemsize * WIDTH}").ravel()
        _, firsts, kinds, self._repeats = np.unique(keys, True, True, True)
        self._lanes, self._kinds = tiles[firsts], kinds.reshape(*self.live.shape[:2], -1)

    def weigh(self, weights: Floats) -> None:
        """Set the weights, by `[mixture, action, ground]`. They include the discount."""
        self._weights, self._used = _in_lanes(weights, self._lanes)

    @property
    def used(self) -> Ints:
        """How many tiles of a heading use each `[ground, action]`, rounded up."""
        return np.asarray(-(-np.tensordot(self._repeats, self._used, 1).T // len(self.live)))

    def work(self, sizes: Ints) -> int:
        return int((self.used * sizes).sum())

    def back_up(
        self, flat: Floats, layout: Layout, entries: Entries, block: Block, clockwise: bool
    ) -> float:
        cells = (self._floors, self._free_runs, self._kinds, self.live.shape[2])
        return _sweep(flat, layout, cells, self._weights, self._used, entries, block, clockwise)


@compiled
def _in_lanes(weights: Floats, lanes: Ints) -> tuple[Floats, Mask]:
    """Return each kind of tile's weights side by side, and whether it has any for a ground."""
    _, actions, grounds = weights.shape
    laid = np.zeros((len(lanes), actions, grounds, WIDTH), np.float32)
    used = np.zeros((len(lanes), actions, grounds), np.bool_)
    for kind in range(len(lanes)):
        for lane in range(WIDTH):
            mixture = lanes[kind, lane]
            for action in range(actions if mixture >= 0 else 0):
                for ground in range(grounds):
                    laid[kind, action, ground, lane] = weights[mixture, action, ground]
                    used[kind, action, ground] |= weights[mixture, action, ground] > 0
    return laid.ravel(), used


@compiled
def _sweep(
    flat: Floats,
    layout: Layout,
    cells: tuple[Floats, Floats, Ints, int],
    ground_weights: Floats,
    used: Mask,
    entries: Entries,
    block: Block,
    clockwise: bool,
) -> float:
    origin, plane, stride = layout
    floors, free_runs, kinds, cols = cells
    starts, _, weights, offsets, direction_offsets, lengths = entries
    some_headings, first_row, end_row, rows_fall, cols_fall = block
    (headings, rows, tiles), (_, actions, grounds) = kinds.shape, used.shape
    zero, one, minus_one = fill(0.0), fill(1.0), fill(-1.0)
    most = zero
    for row_count in range(end_row - first_row):
        row = end_row - 1 - row_count if rows_fall else first_row + row_count
        for tile_count in range(tiles):
            tile = tiles - 1 - tile_count if cols_fall else tile_count
            here, cell = origin + row * stride + tile * WIDTH, row * cols + tile * WIDTH
            for heading_count in range(len(some_headings)):
                heading = some_headings[-1 - heading_count if clockwise else heading_count]
                kind = kinds[heading, row, tile]
                best = floor = load(floors, ((heading * rows + row) * tiles + tile) * WIDTH)
                for action in range(actions):
                    total = zero
                    for ground in range(grounds):
                        if not used[kind, action, ground]:
                            continue
                        stencil = (ground * actions + action) * headings + heading
                        even = odd = zero  # two sums, since each addition waits for the last
                        for entry in range(starts[stencil], starts[stencil + 1]):
                            index = np.uint64(entry)  # spares numba its test for a negative index
                            room = load(free_runs, cell + direction_offsets[index])
                            landing = load(flat, here + offsets[index])
                            landing = where_greater(room, fill(lengths[index]), landing, zero)
                            even, odd = odd, multiply_add(fill(weights[index]), landing, even)
                        slot = (kind * actions + action) * grounds + ground
                        value = multiply_add(one, even, odd)
                        total = multiply_add(load(ground_weights, slot * WIDTH), value, total)
                    best = larger(total, best)
                old = load(flat, here + heading * plane)
                new = where_greater(floor, minus_one, best, old)
                store(flat, here + heading * plane, new)
                rise, fall = multiply_add(minus_one, old, new), multiply_add(minus_one, new, old)
                most = larger(larger(rise, fall), most)

    changes = np.empty(WIDTH, np.float32)
    store(changes, 0, most)
    return float(changes.max())
