"""Grids of cells laid on the floor, and resampling from one to another."""

import cmath
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Floats, Ints, Mask
from surefoot.errors import InputError
from surefoot.navigate import Course

LONGEST_SIDE = 32_000  # cells; OpenCV resamples no more


class Grid(NamedTuple):
    """Cells as in a `Course`, which may also be turned by some radians about their origin."""

    shape: tuple[int, ...]
    resolution: float
    origin: tuple[float, float]
    turn: float = 0.0

    def centres_of(self, cells: Floats | Ints) -> Floats:
        """Return the (x, y) at the centre of each (row, col)."""
        places = (cells + 0.5) @ (1j, 1) * cmath.rect(self.resolution, self.turn)
        return np.column_stack([places.real, places.imag]) + self.origin

    def cells_at(self, places: Floats) -> Floats:
        """Return the (row, col) of each (x, y), which is whole at a cell's centre."""
        cells = (places - self.origin) @ (1, 1j) / cmath.rect(self.resolution, self.turn)
        return np.column_stack([cells.imag, cells.real]) - 0.5


def grid_of(course: Course) -> Grid:
    return Grid(course.terrain.shape, course.resolution, course.origin)


def check_size(shape: tuple[int, ...], path: Path) -> None:
    if max(shape) > LONGEST_SIDE:
        raise InputError(f"{path} has a side of over {LONGEST_SIDE:,} pixels; scale it down")


def resampled(
    values: NDArray[Any], source: Grid, target: Grid, outside: float | None = None
) -> NDArray[Any]:
    """Return the value under each cell's centre. Off the source it is `outside`, or the nearest."""
    corner, *ends = source.cells_at(target.centres_of(np.array([(0, 0), (0, 1), (1, 0)])))[:, ::-1]
    return np.asarray(
        cv2.warpAffine(
            np.ascontiguousarray(values),
            np.column_stack([*(ends - corner), corner]),
            target.shape[::-1],
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
            borderValue=(outside or 0,) * 3,
        )
    )


def covered(mask: Mask, source: Grid, target: Grid) -> Mask:
    """Return a mask on another grid. However coarse that is, no true cell is lost."""
    found = resampled(mask.view(np.uint8), source, target, 0).view(bool)
    cells = np.rint(target.cells_at(source.centres_of(np.argwhere(mask)))).astype(int)
    found[tuple(cells[((cells >= 0) & (cells < target.shape)).all(axis=1)].T)] = True
    return found
