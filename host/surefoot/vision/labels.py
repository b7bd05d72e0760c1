"""Reads terrain labels from a painted picture, and draws labels over a photograph."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Ints, Mask, Picture
from surefoot.errors import InputError

# After Okabe and Ito: colours that colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288")
WALL = "#5c1a0b"
MOST_TERRAINS = 64
LEAST_SOLID_SHARE = 0.001  # of the picture
LEAST_PAINTED_SHARE = 0.6


def labels_from_paint(painted: Picture) -> NDArray[np.uint8]:
    """Give each flat colour an index, largest first. Soft edges go to the nearest solid paint."""
    colours = (painted.astype(np.int32) << (0, 8, 16)).sum(axis=2).astype(np.float32)
    around = np.ones((3, 3), np.uint8)
    solid = cv2.erode(colours, around) == cv2.dilate(colours, around)
    found, areas = np.unique(colours[solid], return_counts=True)
    order = np.argsort(-areas, kind="stable")
    found = found[order][areas[order] >= LEAST_SOLID_SHARE * colours.size]
    if len(found) > MOST_TERRAINS or np.isin(colours, found).mean() < LEAST_PAINTED_SHARE:
        raise InputError(
            "the label picture is not painted in flat colours; paint each terrain in one solid "
            f"colour (at most {MOST_TERRAINS}), and save it as PNG"
        )
    labels = np.full(colours.shape, MOST_TERRAINS, np.uint8)
    for index, colour in enumerate(found):
        labels[colours == colour] = index
    unknown = labels == MOST_TERRAINS
    _, nearest = cv2.distanceTransformWithLabels(
        unknown.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(labels[~unknown][nearest - 1])


def enlarged(cells: NDArray[Any], longest: int) -> NDArray[Any]:
    """Repeat a coarse map's cells to near this many a side, so that they are drawn sharp."""
    zoom = max(longest // max(cells.shape[:2]), 1)
    return cells.repeat(zoom, axis=0).repeat(zoom, axis=1)


def to_bgr(colours: Iterable[str]) -> Picture:
    """Return a row of blue, green and red for each colour that is written as "#rrggbb"."""
    return np.array([list(bytes.fromhex(colour[1:]))[::-1] for colour in colours], np.uint8)


def with_walls(picture: Picture, walls: Mask) -> Picture:
    return np.where(walls[..., None], to_bgr([WALL])[0], picture)


def overlay(picture: Picture, labels: Ints) -> Picture:
    """Return the picture with terrains tinted and outlined, on grey so that the tints stay true."""
    tinted = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    palette = to_bgr(PALETTE)
    for tint, row in zip(tinted, labels, strict=True):  # in place, to save memory
        cv2.addWeighted(tint, 0.55, palette[row % len(palette)], 0.45, 0, tint)
    pen = np.ones((max(labels.shape) // 400 + 2,) * 2, np.uint8)
    tinted[cv2.morphologyEx(labels.astype(np.uint8), cv2.MORPH_GRADIENT, pen) > 0] = 255
    return np.asarray(tinted, np.uint8)
