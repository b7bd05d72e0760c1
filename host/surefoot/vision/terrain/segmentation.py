"""The segmentation pipeline, from a picture to its terrain map."""

from numbers import Real

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.errors import InputError
from surefoot.vision.terrain.appearance import (
    BRIGHTNESS,
    CELL,
    SLIGHT,
    Field,
    Labels,
    correct_lighting,
    describe,
    log_colour,
)
from surefoot.vision.terrain.distinctness import join
from surefoot.vision.terrain.patches import add_patches
from surefoot.vision.terrain.regions import (
    drop_slivers,
    give_to_nearest,
    log_likelihood,
    oversegment,
    refine,
    renumber,
    sharpen,
)
from surefoot.vision.terrain.salience import drop_faint_types
from surefoot.vision.terrain.shadows import evenly_lit, shading

_WORKING_AREA = 640 * 480  # pixels; every length in this package is meant at this size
_SHORTEST_SIDE = 40  # pixels at the working size
_SPECK = 128 / _WORKING_AREA  # a smaller patch has no cell that is clear of its edge
_BROAD = 4000 / _WORKING_AREA  # a smaller region's texture is mostly its edge: it is a patch
_ROUNDING = 0.7  # a small patch may fill only this share of its area with cells


def segment(
    picture: NDArray[np.uint8], *, smallest_region: float = 0.001, rare_share: float = 0
) -> NDArray[np.uint8]:
    """Return the terrain type of each pixel of a BGR picture: 0 for the commonest, then 1, ...

    A patch smaller than `smallest_region` (too small to hold a wheel) and a type that covers less
    than `rare_share` go to their neighbours. Both are shares of the picture's area, and 0 turns
    the rule off.
    """
    _check_share("smallest_region", smallest_region)
    _check_share("rare_share", rare_share)
    working = _at_working_size(_checked(picture))
    colour = log_colour(working)
    features = describe(colour)
    smallest_region = max(float(smallest_region), _SPECK)
    fewest_cells = _ROUNDING * smallest_region * _WORKING_AREA / CELL**2

    def tidied(labels: Labels) -> Labels:
        return drop_small_patches(drop_slivers(labels), max(smallest_region, _BROAD))

    labels = refine(features, oversegment(features), rounds=2)
    labels = tidied(join(correct_lighting(features, labels), labels))
    # A dark patch that had no region of its own would be taken out with the shadows.
    outlined = add_patches(correct_lighting(features, labels), labels, fewest_cells)
    # A shadow changes hue and grain a little too, so it is taken out of the picture itself.
    features = describe(log_colour(evenly_lit(working, shading(features, outlined))))
    features[..., BRIGHTNESS] -= shading(features, outlined)
    # Larger regions in even light give better estimates of their own features, so repeat.
    labels = join(features, refine(features, labels, rounds=2), rare_share)
    labels = drop_rare_types(features, tidied(labels), rare_share)
    labels = tidied(refine(features, labels, rounds=3))
    labels = drop_faint_types(features, add_patches(features, labels, fewest_cells))
    labels = drop_rare_types(features, labels, rare_share)
    return _at_size_of(picture, drop_small_patches(sharpen(colour, labels), smallest_region))


def _check_share(name: str, share: object) -> None:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise InputError(
            f"{name} is {share!r}: give a share of the picture's area from 0 to 1 (0 turns it off)"
        )


def _checked(picture: object) -> NDArray[np.uint8]:
    if not isinstance(picture, np.ndarray):
        raise InputError(f"the picture is a {type(picture).__name__}: give a BGR uint8 array")
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or picture.size == 0:
        raise InputError(
            f"the picture is {picture.dtype} of shape {picture.shape}: "
            "give uint8 of shape (rows, columns, 3), in BGR order, with at least one pixel"
        )
    return picture


def _at_working_size(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows, columns = picture.shape[:2]
    scale = (_WORKING_AREA / (rows * columns)) ** 0.5
    longest = _WORKING_AREA // _SHORTEST_SIDE
    width, height = (
        CELL * round(min(max(side * scale, _SHORTEST_SIDE), longest) / CELL)
        for side in (columns, rows)
    )
    # Smoothing between pixels wider than a cell would make each border a region of its own.
    method = cv2.INTER_LINEAR if 1 <= scale <= CELL else cv2.INTER_AREA
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)


def _at_size_of(picture: NDArray[np.uint8], labels: Labels) -> NDArray[np.uint8]:
    size = picture.shape[1::-1]
    resized = cv2.resize(labels.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    # Resizing can swap two types of nearly one size, or lose one from a tiny picture.
    areas = [np.count_nonzero(resized == label) for label in range(labels.max() + 1)]
    rank = np.zeros(256, np.uint8)
    rank[np.argsort(np.negative(areas), kind="stable")] = np.arange(len(areas))
    return np.asarray(cv2.LUT(resized, rank), np.uint8)


def drop_small_patches(labels: Labels, share: float) -> Labels:
    """Give each cell of a patch under `share` of the area to the nearest larger patch."""
    small = np.zeros(labels.shape, bool)
    for label in range(labels.max() + 1):
        mask = labels == label
        patches = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1][mask]
        small[mask] = (np.bincount(patches) < share * labels.size)[patches]
    return give_to_nearest(labels, small)


def drop_rare_types(features: Field, labels: Labels, share: float) -> Labels:
    """Give each patch of a type under `share` of the area to the neighbour most like it.

    The rarest goes first, so two rare halves of one surface can still make a type together.
    """
    while len(sizes := np.bincount(labels.ravel())) > 1 and sizes.min() < share * labels.size:
        rare = labels == sizes.argmin()
        fit = np.zeros((len(sizes), *labels.shape), np.float32)
        for label in range(len(sizes)):
            fit[label, rare] = log_likelihood(features[rare], features[labels == label], SLIGHT)
        count, parts = cv2.connectedComponents(rare.astype(np.uint8), connectivity=4)
        given = labels.copy()
        for part in range(1, count):
            patch = parts == part
            around = (cv2.dilate(patch.astype(np.uint8), np.ones((3, 3))) > 0) & ~rare
            neighbours, contact = np.unique(labels[around], return_counts=True)
            appeal = fit[:, patch][neighbours].mean(axis=1) + np.log(contact)
            given[patch] = neighbours[appeal.argmax()]
        labels = renumber(given)
    return labels
