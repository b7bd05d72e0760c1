"""Whether a rectangular body clears the walls as it moves. Lengths are in cells."""

import math

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.compiled import compiled
from surefoot.navigate.masks import CELL_DIAGONAL, clearance_in, is_clear

TURN_STEP = 0.2  # radians over which a corner's arc is taken for a line, 0.5% of its radius out


class Walls:
    """A mask of walls, and a body of this length and width, which may overhang the array."""

    def __init__(self, walls: Mask, footprint: Floats) -> None:
        self._half = footprint / 2
        self._rim = math.ceil(math.hypot(*self._half)) + 2
        self._clearance = clearance_in(np.pad(~walls, self._rim, constant_values=True))

    @property
    def roomy(self) -> Mask:
        """The cells that are far enough from the walls for the body's narrower side."""
        inner = np.s_[self._rim : -self._rim]
        return np.asarray(self._clearance[inner, inner] > self._half.min())

    def clear(self, starts: Floats, ends: Floats) -> Mask:
        """Return which moves keep the body off the walls, once it has left their starts."""
        shift = (self._rim, self._rim, 0)
        starts = np.broadcast_to(starts, ends.shape) + shift
        return _clear(self._clearance, complex(*self._half), starts, ends + shift)


@compiled
def _clear(clearance: Floats, half: complex, starts: Floats, ends: Floats) -> Mask:
    rows, cols = clearance.shape
    corners = np.array([half, -half.conjugate(), -half, half.conjugate()])
    clear = np.ones(len(ends), np.bool_)
    for index in range(len(ends)):
        start, end = starts[index], ends[index]
        here, move = complex(start[0], start[1]), complex(end[0] - start[0], end[1] - start[1])
        on_array = 0 <= here.real < cols and 0 <= here.imag < rows
        room = clearance[int(here.imag), int(here.real)] if on_array else 0
        if room - CELL_DIAGONAL > abs(half) + abs(move):
            continue
        turn = (end[2] - start[2] + math.pi) % math.tau - math.pi
        # Poses overlap, so that no post passes between two outlines.
        steps = int(max(abs(turn) / TURN_STEP, min(abs(move) / (half.real + 1), rows + cols))) + 1
        for step in range(steps):
            was = np.exp(1j * (start[2] + turn * step / steps))
            now = np.exp(1j * (start[2] + turn * (step + 1) / steps))
            before, after = here + move * step / steps, here + move * (step + 1) / steps
            for side in range(4):
                corner = after + corners[side] * now
                for to in (after + corners[side - 1] * now, before + corners[side] * was):
                    clear[index] &= is_clear(clearance, corner.real, corner.imag, to.real, to.imag)
            if not clear[index]:
                break
    return clear
