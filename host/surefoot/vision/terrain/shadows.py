"""Finds soft shadows and pools of light, so that they can be taken out of a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.sparse.linalg import splu

from surefoot.vision.terrain.appearance import BRIGHTNESS, SLIGHT, Field, Labels, blur
from surefoot.vision.terrain.regions import on_a_border

_SPACING = 6  # cells between the places where the light is free to bend
_USUAL_BEND = 0.15  # log brightness; the second difference of the light between those places
_USUAL_SHADE = 0.5  # log brightness
_CELLS_PER_SAMPLE = 10  # neighbouring cells are alike


def shading(features: Field, labels: Labels) -> Field:
    """Return the log of the light on each cell: the part of brightness that has no sharp edge.

    Brightness is fitted as a level for each region plus a smooth sheet of light. A step at a
    border can only go to the levels, and a fade across one goes to the sheet.
    """
    down, across = (_interpolation(side) for side in labels.shape)
    sheet = sparse.kron(down, across, "csr")
    flat, brightness = labels.ravel(), features[..., BRIGHTNESS]
    design = sparse.hstack([sheet, sparse.eye_array(flat.max() + 1, format="csr")[flat]], "csr")
    bending = sparse.kronsum(_bending(across.shape[1]), _bending(down.shape[1]))
    prior = bending / _USUAL_BEND**2 + sparse.eye_array(sheet.shape[1]) / _USUAL_SHADE**2
    prior = sparse.block_diag([prior, 1e-6 * sparse.eye_array(flat.max() + 1)])
    rim = on_a_border(labels)
    residual = brightness - blur(brightness, 2.0)
    for _ in range(2):
        # Plain ground shows the light best. A border, or a patch not yet found, shows it worst.
        variance = blur(np.asarray(residual**2, np.float32), 1.5) + (SLIGHT[BRIGHTNESS] / 2) ** 2
        weight = np.where(rim, 1e-3, 1) / variance / _CELLS_PER_SAMPLE
        weighted = design.T * weight.ravel()
        # The matrix is positive definite, so pivoting would only fill it in.
        factors = splu((weighted @ design + prior).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        fit = factors.solve(weighted @ brightness.ravel())
        residual = brightness - (design @ fit).reshape(labels.shape)
    return np.asarray(sheet @ fit[: sheet.shape[1]], np.float32).reshape(labels.shape)


def evenly_lit(picture: NDArray[np.uint8], light: Field) -> NDArray[np.uint8]:
    """Return a picture without the `shading` of its cells."""
    gain = cv2.resize(np.exp(-light), picture.shape[1::-1])[..., None]
    return np.asarray((picture * gain).round().clip(0, 255), np.uint8)


def _interpolation(cells: int) -> sparse.csr_array:
    """Return `[cell, knot]`, the weights of a quadratic spline along one side."""
    spans = max(cells // _SPACING, 1)
    places = np.linspace(0, spans, cells)
    return sparse.csr_array(BSpline.design_matrix(places, np.arange(-2.0, spans + 3), 2))


def _bending(knots: int) -> sparse.csr_array:
    """Return the quadratic form that sums the squared second differences along one side."""
    second = sparse.csr_array(np.diff(np.eye(knots), 2, axis=0))
    return sparse.csr_array(second.T @ second)
