"""A floor made of several surfaces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Surface:
    """How a surface affects a wheel. Only the tracked robot's physics uses `friction`."""

    slip: float = 0.0  # mean share of the wheel's travel that is lost
    scatter: float = 0.0  # standard deviation of that share, and of sideways slip
    veer: float = 0.0  # radians to the left for each metre, as from a carpet's pile
    sticking: float = 0.0  # times in a metre that a wheel snags and spins
    friction: float = 0.9
    pull: tuple[float, float] = (0.0, 0.0)  # slide along x and y for each metre rolled: a slope


@dataclass(frozen=True)
class Arena:
    """A floor as a grid: `layout[row, col]` indexes `surfaces`, and `picture` shows it in BGR.

    Rows run along y and columns along x, from `origin`. The edge cells go on for ever. If the floor
    changes, `layout_in` gives the layout for an episode, counted from 0.
    """

    surfaces: Sequence[Surface]
    layout: NDArray[np.uint8]
    picture: NDArray[np.uint8]
    origin: tuple[float, float]
    resolution: float
    layout_in: Callable[[int], NDArray[np.uint8]] | None = None

    def begin_episode(self, number: int) -> None:
        if self.layout_in:
            self.layout[:] = self.layout_in(number)

    def surface_at(self, x: float, y: float) -> Surface:
        rows, cols = self.layout.shape
        row = min(max(int((y - self.origin[1]) / self.resolution), 0), rows - 1)
        col = min(max(int((x - self.origin[0]) / self.resolution), 0), cols - 1)
        return self.surfaces[self.layout.item(row, col)]
