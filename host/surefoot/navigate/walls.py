"""Whether a rectangular body clears the walls as it moves. Lengths are in cells."""

import math

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.compiled import compiled
from surefoot.navigate.masks import CELL_DIAGONAL, depth_in

TOUCH = 0.01  # of the body's radius; a narrower gap may count as none
MOST_HALVINGS = 100  # which only an absurdly long move reaches
RIM = 2  # free cells around the array


class Walls:
    """A mask of walls, and a body of this length and width, which may overhang the array."""

    def __init__(self, walls: Mask, footprint: Floats) -> None:
        self._half = footprint / 2
        self._depth = depth_in(np.pad(~walls, RIM, constant_values=True))

    @property
    def roomy(self) -> Mask:
        """The cells that are far enough from the walls for the body's narrower side."""
        return np.asarray(self._depth[RIM:-RIM, RIM:-RIM] > self._half.min())

    def clear(self, starts: Floats, ends: Floats) -> Mask:
        """Return which moves keep the body off the walls, as it slides and turns evenly."""
        starts = np.broadcast_to(starts, ends.shape) + np.array((RIM, RIM, 0))
        length, width = self._half.tolist()
        touch = min(TOUCH * max(math.hypot(length, width), 1), 0.5)
        return _clear(self._depth, length, width, touch, starts, ends + np.array((RIM, RIM, 0)))


@compiled
def _clear(
    depth: Floats, length: float, width: float, touch: float, starts: Floats, ends: Floats
) -> Mask:
    """Halve the body and the move's duration, until each part is too small to reach a wall."""
    clear = np.ones(len(ends), np.bool_)
    # A part is its middle (along, across, time), and then half its size in each of these.
    parts = np.empty((MOST_HALVINGS + 2, 6))
    for index in range(len(ends)):
        start, end = starts[index], ends[index]
        here, move = complex(start[0], start[1]), complex(end[0] - start[0], end[1] - start[1])
        turn = (end[2] - start[2] + math.pi) % math.tau - math.pi
        parts[0], count = (0.0, 0.0, 0.5, length, width, 0.5), 1
        while count and clear[index]:
            count -= 1
            along, across, time, long, wide, brief = parts[count]
            offset, size = complex(along, across), math.hypot(long, wide)
            middle = here + move * time + offset * np.exp(1j * (start[2] + turn * time))
            sweep = brief * (abs(move) + abs(turn) * (abs(offset) + size))
            gap = _gap(depth, middle.real, middle.imag)
            if gap > size + sweep:
                continue
            clear[index] = gap > touch and count < MOST_HALVINGS
            for way in (-0.5, 0.5):
                if sweep > max(long, wide):
                    parts[count] = along, across, time + way * brief, long, wide, brief / 2
                elif long > wide:
                    parts[count] = along + way * long, across, time, long / 2, wide, brief
                else:
                    parts[count] = along, across + way * wide, time, long, wide / 2, brief
                count += 1
    return clear


@compiled
def _gap(depth: Floats, x: float, y: float) -> float:
    """Return a lower bound on the distance from a point to the walls, exact within one cell."""
    rows, cols = depth.shape
    if not math.isfinite(x + y):
        return 0.0
    on_x, on_y = min(max(x, 1.0), cols - 1.5), min(max(y, 1.0), rows - 1.5)
    row, col = int(on_y), int(on_x)
    gap = max(depth[row, col] - CELL_DIAGONAL, 1.0)
    if depth[row, col] < 2:
        for near in range(row - 1, row + 2):
            for side in range(col - 1, col + 2):
                if depth[near, side] == 0:
                    apart = abs(side + 0.5 - on_x) - 0.5, abs(near + 0.5 - on_y) - 0.5
                    gap = min(gap, math.hypot(max(apart[0], 0.0), max(apart[1], 0.0)))
    return math.hypot(gap, math.hypot(x - on_x, y - on_y))
