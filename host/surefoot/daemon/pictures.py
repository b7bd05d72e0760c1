"""Pictures for the page. Those of the floor are seen from straight above, with y upward."""

from typing import NamedTuple

import cv2
import numpy as np

from surefoot.arrays import Floats, Ints, Mask, Picture, size_of
from surefoot.vision.calibration import Calibration
from surefoot.vision.labels import PALETTE, enlarged, to_bgr
from surefoot.vision.trust import lattice

LONGEST_SIDE = 960  # pixels
UNSEEN = 40  # grey level of floor that is out of the camera's view
FURTHEST = 4.0  # camera heights; a tilted camera can see to the horizon

Origin = tuple[float, float]


class Encoded(NamedTuple):
    """A picture as it is sent, with the part of the floor that it covers."""

    content: bytes
    media_type: str
    extent: tuple[float, float, float, float]  # least and greatest x, then y


def camera_picture(picture: Picture) -> Encoded:
    """Return a camera's frame, whose extent is in its own pixels."""
    width, height = size_of(picture)
    return _encode(_shrunk(picture, 2 * LONGEST_SIDE), "jpeg", (0, width, 0, height))


def floor_from_frame(picture: Picture, calibration: Calibration) -> tuple[Picture, float, Origin]:
    """Return all the floor that is in view, with its resolution and origin."""
    seen = calibration.locate(lattice(calibration.size))  # a wide lens's corners may see no floor
    under, reach = calibration.camera[:2], FURTHEST * calibration.camera[2]
    seen = seen.clip(under - reach, under + reach)
    span, (x, y) = np.ptp(seen, axis=0).clip(0.1), seen.min(axis=0).tolist()
    resolution = span.max() / LONGEST_SIDE
    framed = _shrunk(picture, 2 * LONGEST_SIDE).copy()
    framed[[0, -1]] = framed[:, [0, -1]] = UNSEEN
    shape = tuple(np.ceil(span[::-1] / resolution).astype(int))
    return calibration.floor_view(framed, shape, resolution, (x, y)), resolution, (x, y)


def stored_floor(floor: Picture, resolution: float, origin: Origin) -> Encoded:
    extent = _extent(floor.shape, resolution, origin)
    return _encode(_shrunk(enlarged(floor, LONGEST_SIDE), LONGEST_SIDE)[::-1], "jpeg", extent)


def terrain_overlay(terrain: Ints, allowed: Mask, resolution: float, origin: Origin) -> Encoded:
    step = -(-max(terrain.shape) // LONGEST_SIDE)
    colours = np.insert(to_bgr(PALETTE), 3, 115, axis=1)
    labels = enlarged(terrain[::step, ::step].astype(np.uint8), LONGEST_SIDE)
    picture = colours[labels % len(colours)]
    picture[cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0] = 255
    picture[~enlarged(allowed[::step, ::step], LONGEST_SIDE)] = 0
    return _encode(picture[::-1], "png", _extent(terrain.shape, resolution, origin))


def value_overlay(values: Floats, extent: tuple[float, float, float, float]) -> Encoded:
    known = np.isfinite(values)
    # A few hopeless corners would otherwise take up the whole scale.
    scale = np.quantile(values[known], (0.02, 1)) + np.array((0, 1e-9)) if known.any() else (0, 1)
    levels = np.interp(np.nan_to_num(values), scale, (0, 255)).astype(np.uint8)
    picture = np.dstack([cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), known * np.uint8(200)])
    return overlay(picture, extent)


def overlay(picture: Picture, extent: tuple[float, float, float, float]) -> Encoded:
    """Return a picture with opacity, whose rows run along y."""
    return _encode(picture[::-1], "png", extent)


def _extent(
    shape: tuple[int, ...], resolution: float, origin: Origin
) -> tuple[float, float, float, float]:
    x, y = origin
    return x, x + shape[1] * resolution, y, y + shape[0] * resolution


def _shrunk(picture: Picture, longest: int) -> Picture:
    if (scale := longest / max(picture.shape)) >= 1:
        return picture
    return np.asarray(cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA), np.uint8)


def _encode(picture: Picture, kind: str, extent: tuple[float, float, float, float]) -> Encoded:
    content = cv2.imencode(f".{kind}", picture, [cv2.IMWRITE_JPEG_QUALITY, 85] * (kind == "jpeg"))
    return Encoded(content[1].tobytes(), f"image/{kind}", extent)
