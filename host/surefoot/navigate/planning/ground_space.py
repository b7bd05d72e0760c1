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

    def __init__(self, grid: Grid) -> None:
        self.live, self.goal = grid.live, grid.goal
        self._free_runs = np.pad(grid.free_runs.ravel(), (0, WIDTH)).astype(np.float32)
        # A floor of -1 marks a state that has ended, or lies beyond its row.
        self._floors = _in_tiles(self.live.astype(np.float32)) - 1
        self.floor = self._floors[..., : self.goal.shape[1]]

    def weigh(self, weights: Floats) -> None:
        """Set the weights, by `[row, col, action, ground]`. They include the discount."""
        weights = weights * self.live.any(axis=0)[..., None, None]
        rows, _, actions, grounds = weights.shape
        lines = _in_tiles(np.moveaxis(weights, 1, -1).astype(np.float32))
        tiles = np.moveaxis(lines.reshape(rows, actions, grounds, -1, WIDTH), 3, 1)
        self._weights, self._used = tiles.ravel(), np.ascontiguousarray(tiles.any(axis=-1))

    @property
    def used(self) -> Ints:
        """How many tiles use each `[ground, action]`."""
        return np.asarray(self._used.sum(axis=(0, 1)).T)

    def work(self, sizes: Ints) -> int:
        return int((self.used * sizes).sum())

    def back_up(
        self, flat: Floats, layout: Layout, entries: Entries, block: Block, clockwise: bool
    ) -> float:
        cells = (self._floors, self._free_runs, self.goal.shape[1])
        return _sweep(flat, layout, cells, self._weights, self._used, entries, block, clockwise)


def _in_tiles(lines: Floats) -> Floats:
    """Pad the last axis with zeros, to a whole number of tiles."""
    padded = np.zeros((*lines.shape[:-1], -(-lines.shape[-1] // WIDTH) * WIDTH), np.float32)
    padded[..., : lines.shape[-1]] = lines
    return padded


@compiled
def _sweep(
    flat: Floats,
    layout: Layout,
    cells: tuple[Floats, Floats, int],
    shares: Floats,
    used: Mask,
    entries: Entries,
    block: Block,
    clockwise: bool,
) -> float:
    origin, plane, stride = layout
    floors, free_runs, cols = cells
    starts, _, weights, offsets, direction_offsets, lengths = entries
    some_headings, first_row, end_row, rows_fall, cols_fall = block
    rows, tiles, actions, grounds = used.shape
    zero, one, minus_one = fill(0.0), fill(1.0), fill(-1.0)
    most = zero
    for row_count in range(end_row - first_row):
        row = end_row - 1 - row_count if rows_fall else first_row + row_count
        for tile_count in range(tiles):
            tile = tiles - 1 - tile_count if cols_fall else tile_count
            here, cell = origin + row * stride + tile * WIDTH, row * cols + tile * WIDTH
            for heading_count in range(len(some_headings)):
                heading = some_headings[-1 - heading_count if clockwise else heading_count]
                best = floor = load(floors, ((heading * rows + row) * tiles + tile) * WIDTH)
                for action in range(actions):
                    total = zero
                    for ground in range(grounds):
                        if not used[row, tile, action, ground]:
                            continue
                        stencil = (ground * actions + action) * len(floors) + heading
                        even = odd = zero  # two sums, since each addition waits for the last
                        for entry in range(starts[stencil], starts[stencil + 1]):
                            index = np.uint64(entry)  # spares numba its test for a negative index
                            room = load(free_runs, cell + direction_offsets[index])
                            landing = load(flat, here + offsets[index])
                            landing = where_greater(room, fill(lengths[index]), landing, zero)
                            even, odd = odd, multiply_add(fill(weights[index]), landing, even)
                        slot = ((row * tiles + tile) * actions + action) * grounds + ground
                        value = multiply_add(one, even, odd)
                        total = multiply_add(load(shares, slot * WIDTH), value, total)
                    best = larger(total, best)
                old = load(flat, here + heading * plane)
                new = where_greater(floor, minus_one, best, old)
                store(flat, here + heading * plane, new)
                rise, fall = multiply_add(minus_one, old, new), multiply_add(minus_one, new, old)
                most = larger(larger(rise, fall), most)

    changes = np.empty(WIDTH, np.float32)
    store(changes, 0, most)
    return float(changes.max())
