"""Pictures of floors, generated or tiled from a photograph."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]
Picture = NDArray[np.uint8]
Colour = tuple[float, float, float]

TILE, GROUT = 0.25, 0.006  # metres
BAND = 128  # rows that are coloured at a time, since a large floor's floats take so much memory


class _Canvas:
    def __init__(self, shape: tuple[int, int], resolution: float, rng: np.random.Generator) -> None:
        self.shape, self.resolution, self.rng = shape, resolution, rng

    def noise(self, along_x: float, along_y: float | None = None) -> Field:
        """Return noise of about unit size, with features so many metres across."""
        rows, cols = self.shape
        coarse = (
            int(rows * self.resolution / (along_y or along_x)) + 2,
            int(cols * self.resolution / along_x) + 2,
        )
        grains = self.rng.standard_normal(coarse, np.float32)
        smooth = cv2.resize(grains, (cols, rows), interpolation=cv2.INTER_CUBIC)
        return np.asarray(smooth, np.float32)


def _tint(colour: Colour, shade: Field) -> Picture:
    picture = np.empty((*shade.shape, 3), np.uint8)
    for band in _bands(shade.shape):
        picture[band] = (np.array(colour, np.float32) * (1 + shade[band])[..., None]).clip(0, 255)
    return picture


def _bands(shape: tuple[int, ...]) -> list[slice]:
    return [slice(top, top + BAND) for top in range(0, shape[0], BAND)]


def _carpet(canvas: _Canvas) -> Picture:
    return _tint((135, 95, 70), 0.1 * canvas.noise(0.004) + 0.02 * canvas.noise(0.03))


def _sand(canvas: _Canvas) -> Picture:
    return _tint((115, 170, 205), 0.05 * canvas.noise(0.003) + 0.03 * canvas.noise(0.08, 0.02))


def _grass(canvas: _Canvas) -> Picture:
    blades = canvas.noise(0.004, 0.015) + canvas.noise(0.015, 0.004)
    return _tint((55, 125, 75), 0.12 * blades + 0.05 * canvas.noise(0.05))


def _ice(canvas: _Canvas) -> Picture:
    return _tint((225, 212, 190), 0.02 * canvas.noise(0.15, 0.005) + 0.015 * canvas.noise(0.06))


def _wood(canvas: _Canvas) -> Picture:
    return _tint((60, 100, 150), 0.08 * canvas.noise(0.3, 0.005) + 0.04 * canvas.noise(0.6, 0.04))


def _rocks(canvas: _Canvas) -> Picture:
    """Stones about 25 mm across, set in pale wax."""
    seeds = canvas.rng.random(canvas.shape) < (canvas.resolution / 0.028) ** 2
    found = cv2.distanceTransformWithLabels(
        (~seeds).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    distance, stone = np.asarray(found[0], np.float32), np.asarray(found[1], np.int32)
    count = stone.max() + 1
    colours = canvas.rng.uniform(70, 160, (count, 1)) * canvas.rng.uniform(0.9, 1.1, (count, 3))
    radii = canvas.rng.uniform(0.011, 0.02, count) / canvas.resolution
    ragged, tints = 0.1 * canvas.noise(0.01), colours.astype(np.float32)
    picture = _tint((150, 180, 190), 0.03 * canvas.noise(0.01))
    for band in _bands(canvas.shape):
        outward = (distance[band] / radii[stone[band]] + ragged[band])[..., None]
        stones = (tints[stone[band]] * (1.1 - 0.45 * outward**2)).astype(np.float32)
        picture[band] = np.where(outward < 1, stones, picture[band])
    return picture


def dark_tiles(shape: tuple[int, int], resolution: float) -> NDArray[np.bool_]:
    """Return which cells of a tiled floor lie on its darker tiles."""
    rows, cols = (np.arange(count) * resolution // TILE % 2 for count in shape)
    return np.asarray(rows[:, None] != cols)


def _tiles(canvas: _Canvas) -> Picture:
    """A chequer of cream and terracotta."""
    shade = 0.02 * canvas.noise(0.02)
    dark = dark_tiles(canvas.shape, canvas.resolution)[..., None]
    tiles = np.where(dark, _tint((75, 100, 170), shade), _tint((175, 200, 210), shade))
    rows, cols = (np.arange(count) * canvas.resolution % TILE < GROUT for count in canvas.shape)
    tiles[rows] = tiles[:, cols] = 120
    return tiles


TEXTURES: dict[str, Callable[[_Canvas], Picture]] = {
    "carpet": _carpet,
    "grass": _grass,
    "ice": _ice,
    "rocks": _rocks,
    "sand": _sand,
    "tiles": _tiles,
    "wood": _wood,
}


def generate(
    name: str, shape: tuple[int, int], resolution: float, rng: np.random.Generator
) -> Picture:
    return TEXTURES[name](_Canvas(shape, resolution, rng))


def lay_photograph(
    photo: Picture, width: float, shape: tuple[int, int], resolution: float
) -> Picture:
    """Cover `shape` with mirrored copies of a photograph that is `width` metres across."""
    scale = width / resolution / photo.shape[1]
    if scale < 1:  # warping alone would alias
        size = [max(1, round(side * scale)) for side in photo.shape[1::-1]]
        photo = np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_AREA), np.uint8)
        scale = 1
    upright = np.array([[scale, 0, 0], [0, -scale, shape[0] - 1]], np.float64)
    laid = cv2.warpAffine(photo, upright, shape[::-1], borderMode=cv2.BORDER_REFLECT)
    return np.asarray(laid, np.uint8)
