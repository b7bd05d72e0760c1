"""Judges where on the floor a calibration can be trusted, and says what would widen that."""

import cv2
import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.errors import InputError
from surefoot.vision.calibration import Calibration

LATTICE = 25  # pixels along each side of the picture at which the doubt is kept
TOLERANCE = 0.005  # metres
TOLERANCE_SHARE = 0.0025  # of the view's width, if that is more: a larger floor has larger pixels
SAMPLES = 24  # along each side of an area that is checked


def lattice(size: tuple[int, int]) -> Floats:
    """Return the pixels at which a calibration's doubt is kept, row by row."""
    return _grid(np.zeros(2), np.array(size) - 1.0, LATTICE)


def tolerance(calibration: Calibration) -> float:
    """Return the most doubt, in metres, that is accepted anywhere on a course."""
    middle = np.array(calibration.size) / 2
    left, right = calibration.locate(middle + np.array([[-0.5, 0], [0.5, 0]]))
    width = float(np.linalg.norm(right - left)) * max(calibration.size)
    return max(TOLERANCE, TOLERANCE_SHARE * width)


def trusted_share(calibration: Calibration) -> float:
    """Return the share of the picture within tolerance; all of it, if its doubt is not known."""
    if (doubt := calibration.doubt) is None:
        return 1.0
    return float(np.mean(doubt <= tolerance(calibration)))


def doubt_at(calibration: Calibration, places: Floats) -> Floats:
    """Return how far out places in view may be, in metres; 0 if that is not known."""
    if calibration.doubt is None:
        return np.zeros(len(places))
    cells = calibration.pixels_of(places) / (np.array(calibration.size) - 1) * (LATTICE - 1)
    doubt, where = calibration.doubt.astype(np.float32), cells.astype(np.float32)[:, None]
    found = cv2.remap(doubt, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, float).ravel()


def in_view(calibration: Calibration, places: Floats) -> Mask:
    pixels = calibration.pixels_of(places)
    inside = ((pixels >= -1) & (pixels <= calibration.size)).all(axis=1)
    # Far outside the view a lens model folds back, and gives a pixel that shows somewhere else.
    astray = np.linalg.norm(calibration.locate(pixels) - places, axis=1)
    return np.asarray(inside & (astray < 0.05 * abs(calibration.camera[2])))


def places_over(outline: Floats) -> Floats:
    """Return a polygon's corners, then places along its sides and inside it."""
    steps = np.linspace(0, 1, SAMPLES, endpoint=False)[:, None, None]
    sides = outline + steps * (np.roll(outline, -1, axis=0) - outline)
    grid = _grid(least := outline.min(axis=0), outline.max(axis=0), SAMPLES)
    contour = (outline - least).astype("f4")
    inside = [cv2.pointPolygonTest(contour, place, False) > 0 for place in (grid - least).tolist()]
    return np.vstack([sides.reshape(-1, 2), grid[inside]])


def check_trusted(calibration: Calibration, places: Floats) -> None:
    doubt, most = doubt_at(calibration, places), tolerance(calibration)
    if doubt.max() > most:
        x, y = places[doubt.argmax()]
        raise InputError(
            f"the calibration may be {1000 * doubt.max():.1f} mm out at ({x:.2f}, {y:.2f}), and "
            f"{1000 * most:.1f} mm is allowed; keep the course clear of there, or "
            f"{remedy(calibration)}"
        )


def remedy(calibration: Calibration) -> str:
    markers = "lay all four floor markers flat at the course's corners"
    if calibration.lens.error is None:
        return f"measure the lens with `surefoot calibrate --lens`, {markers}, and calibrate again"
    return (
        f"{markers}, and calibrate again with --distance; if that is not enough, repeat "
        "`surefoot calibrate --lens` with the board out to the picture's edges, or raise "
        "camera.size"
    )


def _grid(least: Floats, most: Floats, count: int) -> Floats:
    return np.stack(np.meshgrid(*np.linspace(least, most, count).T), axis=-1).reshape(-1, 2)
