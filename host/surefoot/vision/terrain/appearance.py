"""Describes the colour and texture of each small cell of a picture, whatever the lighting."""

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]
Labels = NDArray[np.intp]
Mask = NDArray[np.bool_]

CELL = 4  # pixels along a cell's side, at the working size
BRIGHTNESS = 0  # index of the only feature that uneven light changes
COLOUR = slice(0, 3)
HUE = slice(1, 3)
FINE_GRAIN = slice(3, 5)

# Differences too slight to mean another surface, however steady: brightness, two hues, the log
# contrast of four grain sizes and of hue, and streakiness. They also keep covariances invertible.
SLIGHT = np.array([0.03, 0.008, 0.012, 0.1, 0.1, 0.1, 0.12, 0.12, 0.06])

_BLACK_LEVEL = 20  # of 255; keeps the logarithm from magnifying noise in the dark
_FAINTEST_GRAIN = 0.004  # contrast, about one grey level
_BGR_TO_OPPONENT = np.array([[0.2, 0.5, 0.3], [0, -1, 1], [-1, 0.5, 0.5]], np.float32)
_USUAL_UNEVENNESS = 0.1  # log brightness between the centre and an edge
_CELLS_PER_SAMPLE = 100  # neighbouring cells are alike, so about one in this many is independent


def blur(field: Field, sigma: float) -> Field:
    """Return the Gaussian average of a field, with `sigma` in its own pixels."""
    size = 2 * int(np.ceil(2.5 * sigma)) + 1
    blurred = cv2.GaussianBlur(field, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, np.float32).reshape(field.shape)


def shrink(field: Field, factor: int) -> Field:
    """Return the means of square blocks, `factor` pixels across. Part blocks are left out."""
    rows, columns = field.shape[0] // factor, field.shape[1] // factor
    whole = field[: rows * factor, : columns * factor]
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA), np.float32)


def log_colour(picture: NDArray[np.uint8]) -> Field:
    """Return log brightness, red over green, and yellow over blue. Shade changes only the first."""
    logarithm = np.log(np.arange(256, dtype=np.float32) + _BLACK_LEVEL)
    return np.asarray(cv2.transform(cv2.LUT(picture, logarithm), _BGR_TO_OPPONENT), np.float32)


def describe(colour: Field) -> Field:
    """Return `[row, column, feature]` for the cells of a `log_colour` picture."""
    fine = np.ascontiguousarray(colour[..., BRIGHTNESS])
    half = shrink(colour, 2)
    cells = shrink(half, 2)
    medium = np.ascontiguousarray(half[..., BRIGHTNESS])
    cell_grain = _grain(cells)
    coarse_grain = _grain(shrink(cells[..., BRIGHTNESS], 2))
    grains = [
        shrink(_grain(fine), CELL),
        shrink(_grain(medium), 2),
        cell_grain[..., BRIGHTNESS],
        blur(np.asarray(cv2.resize(coarse_grain, cells.shape[1::-1]), np.float32), 1.0),
        cell_grain[..., 1] + cell_grain[..., 2],
    ]
    contrast = blur(np.dstack(grains), 1.0)
    return np.dstack([cells, np.log(contrast + _FAINTEST_GRAIN), _streakiness(medium)])


def _grain(field: Field) -> Field:
    """Return the fine texture: what a median filter removes. A median leaves borders alone."""
    return np.asarray(cv2.absdiff(field, cv2.medianBlur(field, 5)), np.float32)


def _streakiness(half: Field) -> Field:
    """Return how far the gradients around each cell share a direction, any one, from 0 to 1."""
    dx, dy = (cv2.Sobel(half, -1, order, 1 - order, scale=1 / 8) for order in (1, 0))
    strength = dx * dx + dy * dy + (1.5 * _FAINTEST_GRAIN) ** 2
    doubled_angle = np.dstack([(dx * dx - dy * dy) / strength, 2 * dx * dy / strength])
    mean = blur(shrink(doubled_angle, 2), 2.0)
    return np.asarray(np.hypot(mean[..., 0], mean[..., 1]), np.float32)


def correct_lighting(features: Field, labels: Labels) -> Field:
    """Return the features, corrected for uneven light.

    The light is a quadratic fitted to the variation inside regions, never between them, so a
    dark terrain is not taken for a shadow. Plain regions show it best and weigh most.
    """
    rows, columns = labels.shape
    y, x = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    terms = np.stack([x, y, x * x + y * y, (x * x - y * y) / 3, x * y / 3]).reshape(5, -1)
    flat = labels.ravel()
    sizes = np.bincount(flat)
    table = np.vstack([terms, features[..., BRIGHTNESS].ravel()])
    centred = np.array([row - (np.bincount(flat, row) / sizes)[flat] for row in table])
    design, brightness = centred[:-1], centred[-1]
    light = np.zeros(len(terms))
    for _ in range(2):
        residual = brightness - np.einsum("i,in->n", light, design)
        variance = np.bincount(flat, residual**2) / sizes + 0.02**2
        weighted = design / (variance * _CELLS_PER_SAMPLE)[flat]
        prior = np.eye(len(terms)) / _USUAL_UNEVENNESS**2
        products = np.einsum("in,jn->ij", weighted, centred)
        light = np.linalg.solve(products[:, :-1] + prior, products[:, -1])
    corrected = features.copy()
    corrected[..., BRIGHTNESS] -= np.einsum("i,in->n", light, terms).reshape(rows, columns)
    return corrected
