"""States whose cells each have one terrain, swept 16 or 64 cells of a row at a time."""

from typing import Any

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.navigate.planning.lanes import (
    WIDTH,
    fill,
    larger,
    load,
    multiply_add,
    store,
    where_equal,
)
from surefoot.navigate.planning.schedule import Block
from surefoot.navigate.planning.sweeps import ENDED, Entries, Layout, StateSpace

WIDE = 4 * WIDTH  # long reads are what the processor fetches ahead of


class TerrainSpace(StateSpace):
    """Cells with a terrain index from 0 where the robot drives on, and `ENDED` elsewhere."""

    def __init__(self, terrain: Ints, goal: Mask) -> None:
        self.live, self.goal = terrain != ENDED, goal
        self._terrain = np.pad(
            terrain.astype(np.float32), ((0, 0), (0, WIDTH)), constant_values=ENDED
        )
        self._tiles = _lay_tiles(np.ascontiguousarray(terrain, np.int32))

    def work(self, sizes: Ints) -> int:
        wide = self._tiles[2]
        return (len(wide) + (WIDE // WIDTH - 1) * int(wide.sum())) * int(sizes.sum()) // len(sizes)

    def back_up(
        self, flat: Floats, layout: Layout, entries: Entries, block: Block, clockwise: bool
    ) -> float:
        return _sweep(flat, layout, self._terrain, self._tiles, entries, block, clockwise)


@compiled
def _lay_tiles(terrain: Ints) -> tuple[Ints, Ints, Mask]:
    """Cover each row with tiles. A tile serves the cells in it that share its first's terrain."""
    rows, cols = terrain.shape
    row_starts, tile_cols = np.zeros(rows + 1, np.int64), np.empty(rows * cols, np.int32)
    wide = np.empty(rows * cols, np.bool_)
    covered_until = np.empty(terrain.max() + 1, np.int64)
    count = 0
    for row in range(rows):
        covered_until[:] = 0
        for col in range(cols):
            label = terrain[row, col]
            if label != ENDED and col >= covered_until[label]:
                last = col + WIDE - WIDTH  # where a wide tile's last vector starts
                wide[count] = last < cols and terrain[row, last] == label
                covered_until[label] = col + (WIDE if wide[count] else WIDTH)
                tile_cols[count] = col
                count += 1
        row_starts[row + 1] = count
    return row_starts, tile_cols[:count].copy(), wide[:count].copy()


@compiled
def _sweep(
    flat: Floats,
    layout: Layout,
    terrain: Floats,
    tiles: tuple[Ints, Ints, Mask],
    entries: Entries,
    block: Block,
    clockwise: bool,
) -> float:
    """Back up a block row by row. A row takes all its headings, which carries values round a turn
    and keeps what they read in the cache.
    """
    origin, plane, stride = layout
    row_starts, tile_cols, wide = tiles
    starts, rewards, weights, offsets, _, _ = entries
    some_headings, first_row, end_row, rows_fall, cols_fall = block
    cols = terrain.shape[1] - WIDTH
    _, actions, headings = rewards.shape
    zero, one, minus_one, lowest = fill(0.0), fill(1.0), fill(-1.0), fill(-np.inf)

    def add_entry(total: Any, entry: int, here: int) -> Any:
        index = np.uint64(entry)  # spares numba its test for a negative index
        return multiply_add(fill(weights[index]), load(flat, here + offsets[index]), total)

    def keep(best: Any, state: int, lane: int, label: float, most: Any) -> Any:
        """Store `best` in the cells of this terrain, and return the largest change so far."""
        old = load(flat, state)
        new = where_equal(load(terrain, lane), fill(label), best, old)
        store(flat, state, new)
        rise, fall = multiply_add(minus_one, old, new), multiply_add(minus_one, new, old)
        return larger(larger(rise, fall), most)

    most = zero
    for row_count in range(end_row - first_row):
        row = end_row - 1 - row_count if rows_fall else first_row + row_count
        for heading_count in range(len(some_headings)):
            heading = some_headings[-1 - heading_count if clockwise else heading_count]
            first, last = row_starts[row], row_starts[row + 1] - 1
            for count in range(last - first + 1):
                tile = last - count if cols_fall else first + count
                col = tile_cols[tile]
                label = terrain[row, col]
                here = origin + row * stride + col
                best_a = best_b = best_c = best_d = lowest
                for action in range(actions):
                    stencil = (int(label) * actions + action) * headings + heading
                    entry, end = starts[stencil], starts[stencil + 1]
                    a = b = c = d = fill(rewards[int(label), action, heading])
                    if wide[tile]:
                        for each in range(entry, end):
                            a = add_entry(a, each, here)
                            b = add_entry(b, each, here + WIDTH)
                            c = add_entry(c, each, here + 2 * WIDTH)
                            d = add_entry(d, each, here + 3 * WIDTH)
                        best_b, best_c = larger(b, best_b), larger(c, best_c)
                        best_d = larger(d, best_d)
                    else:
                        b = zero  # a second sum, since each addition waits for the one before it
                        while entry + 1 < end:
                            a = add_entry(a, entry, here)
                            b = add_entry(b, entry + 1, here)
                            entry += 2
                        if entry < end:
                            a = add_entry(a, entry, here)
                        a = multiply_add(one, a, b)
                    best_a = larger(a, best_a)

                state, lane = here + heading * plane, row * (cols + WIDTH) + col
                most = keep(best_a, state, lane, label, most)
                if wide[tile]:
                    most = keep(best_b, state + WIDTH, lane + WIDTH, label, most)
                    most = keep(best_c, state + 2 * WIDTH, lane + 2 * WIDTH, label, most)
                    most = keep(best_d, state + 3 * WIDTH, lane + 3 * WIDTH, label, most)

    changes = np.empty(WIDTH, np.float32)
    store(changes, 0, most)
    return float(changes.max())
