"""Paints a task's areas onto a grid of cells, and the robot out of a picture of the floor."""

from collections.abc import Sequence

import cv2
import numpy as np

from surefoot.arrays import Mask, Picture
from surefoot.navigate.app.grids import Grid
from surefoot.settings.shapes import Shape

Disc = tuple[float, float, float]  # x, y and radius, in metres

RIM = 0.2  # of a disc's radius; ground from further off could bring in another terrain
SUBCELL_BITS = 6


def paint(
    area: list[Shape],
    shape: tuple[int, ...],
    resolution: float,
    origin: tuple[float, float] = (0, 0),
) -> Mask:
    """Return the cells that an area covers. However thin, a shape covers an unbroken line."""
    mask = np.zeros(shape, np.uint8)
    for one in area:
        corners = (np.subtract(one.outline(), origin) / resolution - 0.5) * 2**SUBCELL_BITS
        cv2.fillPoly(mask, [np.rint(corners).astype(np.int32)], 1, shift=SUBCELL_BITS)
    return mask.view(bool)


def paint_on(grid: Grid, area: list[Shape]) -> Mask:
    return paint(area, grid.shape, grid.resolution, grid.origin)


def painted_over(floor: Picture, discs: Sequence[Disc], grid: Grid) -> Picture:
    """Return a floor with each disc filled by mirror images of the ground at its rim."""
    if not discs:
        return floor
    rows, cols = np.indices(floor.shape[:2], np.float32)
    sources = np.asarray(cols + 1j * rows)
    for x, y, radius in np.subtract(discs, (*grid.origin, 0)) / grid.resolution:
        away = sources - (centre := complex(x, y))
        rim = RIM * radius
        outside = rim - abs((radius - abs(away)) % (2 * rim) - rim)  # to and fro across the rim
        mirrored = centre + np.exp(1j * np.angle(away)) * (radius + outside)
        sources = np.where(abs(away) < radius, mirrored, sources)
    maps = sources.real.astype(np.float32), sources.imag.astype(np.float32)
    filled = cv2.remap(floor, maps[0], maps[1], cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(filled, np.uint8)
